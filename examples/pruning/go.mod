module example.com/pruning

go 1.25.0
