"""Splitting whole archives on a Dask cluster.

Workers read each input and cut it into pieces (`read_inputs`, `cutting`), which settles the parts
that the output needs (`planning`). They then make the missing parts (`tasks`, `graph`). Messages
and scores pass between tasks as files in the output folder, so a task can be run again anywhere.
Only the process that holds the folder's lock puts a part in place (`folder`).
"""
