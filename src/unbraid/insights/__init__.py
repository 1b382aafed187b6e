"""What is made from a result: questions, chunks, confident threads and pseudonyms."""
