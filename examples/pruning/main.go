// Pruning compares a strategy of its own, Shrink, with eqtree's on the MountainCar policy.
package main

import (
	"context"
	"log"
	"os"

	"eqtree"
	"eqtree/benchmarks"
	"eqtree/tree"
	"eqtree/tree/prune"
)

func main() {
	runs, err := compare(context.Background())
	if err == nil {
		err = benchmarks.WriteTable(os.Stdout, runs)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func loadCar(ctx context.Context) (*eqtree.Policy, error) {
	return eqtree.Load(ctx, "../mountaincar/car.onnx", eqtree.Options{Specs: []string{"../mountaincar/car.inv"}})
}

func compare(ctx context.Context) ([]benchmarks.Run, error) {
	car, err := loadCar(ctx)
	if err != nil {
		return nil, err
	}
	defer car.Close()
	return benchmarks.Compare(ctx,
		[]benchmarks.Case{{Name: "car", Model: car.Model(), Spec: car.Spec(), Invariants: true}},
		benchmarks.Options{Strategies: []tree.Strategy{tree.Interval, tree.Auto}, Pruners: []prune.Strategy{Shrink{}}})
}
