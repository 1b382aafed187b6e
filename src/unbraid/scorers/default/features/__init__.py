"""What the default model sees of a chat. One implementation serves training, files and streams.

Only spoken messages are described, and distances are counted in them.
"""
