"""The parts of compilers.py: the programs, a module for each library, and the timing."""
