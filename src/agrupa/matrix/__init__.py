"""The prepared rows that methods take: column types, missing values and labels."""
