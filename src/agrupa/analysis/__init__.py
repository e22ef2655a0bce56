"""The whole job: a table in; labelled rows, descriptions and a model out."""
