"""Saves the result of a database query, which the gateway streams in, as Parquet.

stream.py reads the rows, forms.py gives each column the exact type that takes all its values,
and save.py writes the file and describes it.
"""
