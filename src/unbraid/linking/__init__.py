"""The engine: it places scored messages in threads, for files, pools, streams and batches alike."""
