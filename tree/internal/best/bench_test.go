package best

import (
	"os"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/network/modelfile"
)

func BenchmarkActionTrees(b *testing.B) {
	for _, w := range [][2]string{{"dqn-car", "dqn-car"}, {"acas-p4", "acas"}, {"cartpole", "cartpole"}, {"iris", "iris"}, {"ecoli", "ecoli"}, {"mnist7", "mnist7"}} {
		b.Run(w[0], func(b *testing.B) {
			model, err := modelfile.Read(testkit.Shared(b, "workloads", w[1]+".onnx"), network.ReadOptions{})
			must(b, err)
			domain, err := os.ReadFile(testkit.Shared(b, "workloads", w[0]+".inv"))
			must(b, err)
			model.Network.Final = network.Argmax
			s := newSubject(b, model.Network, string(domain))
			for b.Loop() {
				result, err := s.Compress(b.Context(), s.merged)
				must(b, err)
				b.ReportMetric(float64(result.Leaves), "leaves")
			}
		})
	}
}
