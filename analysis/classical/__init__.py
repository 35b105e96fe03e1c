"""The engine of Sinthanayothin and colleagues (2003), with the steps they left unfinished."""
