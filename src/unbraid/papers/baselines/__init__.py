"""The systems from other work that Table 1 of DialBERT compares with."""
