#!/bin/sh
# Loads the BPF programs and traces a little, for test_verifiers.py.
schedstats record -q --decisions -o loaded.data -- taskset -c 0 load spin 0.3 2 2>errors
echo status $?
