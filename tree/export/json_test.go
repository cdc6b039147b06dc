package export_test

import (
	"io"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
	"eqtree/tree"
	"eqtree/tree/export"
)

func BenchmarkJSON(b *testing.B) {
	for _, workload := range [][2]string{{"acas", "acas-p3"}, {"ddpg-car", "ddpg-car"}, {"cartpole", "cartpole"}} {
		b.Run(workload[1], func(b *testing.B) {
			model, err := modelfile.Read(testkit.Shared(b, "workloads", workload[0]+".onnx"), network.ReadOptions{})
			if err != nil {
				b.Fatal(err)
			}
			source, err := invariants.ReadSource(testkit.Shared(b, "workloads", workload[1]+".inv"))
			if err != nil {
				b.Fatal(err)
			}
			net := model.Network
			spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}, source)
			if err != nil {
				b.Fatal(err)
			}
			built, _, err := tree.BuildInMemory(b.Context(), model, spec, tree.BuildOptions{Compress: tree.Prune})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if err := export.JSON(b.Context(), io.Discard, built, export.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
