package tree_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/network/modelfile"
	"eqtree/tree"
)

// BenchmarkBuild is for profiling the builder; package benchmarks compares it with peers.
func BenchmarkBuild(b *testing.B) {
	for _, name := range []string{"dqn-car", "ddpg-car", "vdp", "sac-pendulum", "iris", "cartpole", "acas-p3", "lander", "mnist7", "mnist60"} {
		b.Run(name, func(b *testing.B) {
			model, err := modelfile.Read(testkit.Shared(b, "workloads", strings.TrimSuffix(name, "-p3")+".onnx"), network.ReadOptions{})
			if err != nil {
				b.Fatal(err)
			}
			domain, err := os.ReadFile(testkit.Shared(b, "workloads", name+".inv"))
			if err != nil {
				b.Fatal(err)
			}
			p := newProblem(b, model.Network, string(domain))
			for b.Loop() {
				if _, _, err := tree.BuildInMemory(context.Background(), p.model, p.spec, tree.BuildOptions{Compress: tree.Prune, Workers: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
