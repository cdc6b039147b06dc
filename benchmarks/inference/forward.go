package main

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"eqtree/network"
)

// A forwardPass leaves the raw outputs at x in y. None allocates.
type forwardPass func(x, y []float64)

func (w *workload) timeForwardPasses(ctx context.Context) []timing {
	net, impl := w.tree.Network(), gonum.Implementation{}
	return []timing{
		w.timeForward(ctx, "Go, gonum float64", dense(net, impl.Dgemv)),
		w.timeForward(ctx, "Go, gonum float32", dense(net, impl.Sgemv)),
		w.timeForward(ctx, "Go, gonum float32, skipping zeros", sparse(net, impl.Saxpy)),
	}
}

func (w *workload) timeForward(ctx context.Context, name string, pass forwardPass) timing {
	net := w.tree.Network()
	t, y := timing{name: name, answers: make([]float64, checked)}, make([]float64, net.Outputs())
	answer := func(x []float64) float64 {
		pass(x, y)
		if net.Finish(y); net.Final == network.Argmax {
			return float64(slices.Index(y, slices.Max(y)))
		}
		return y[0]
	}
	// A forward pass reads the same weights at every point, so a few points serve.
	const stretch = 16
	best, inputs := slices.Repeat([]time.Duration{time.Hour}, checked/stretch), net.Inputs()
	for begin := time.Now(); ctx.Err() == nil && (best[0] == time.Hour || time.Since(begin).Seconds() < w.seconds); {
		for s := range best {
			start := time.Now()
			for i := s * stretch; i < (s+1)*stretch; i++ {
				t.answers[i] = answer(w.points[i*inputs:][:inputs])
			}
			best[s] = min(best[s], time.Since(start))
		}
	}
	for _, d := range best {
		t.nanoseconds += float64(d) / checked
	}
	return t
}

type float interface{ float32 | float64 }

type layer[F float] struct{ weights, bias, slopes, z []F }

// converted flushes what would be subnormal in float32: trained networks hold such
// weights, and they make some CPUs very slow.
func converted[F float](values []float64) []F {
	result := make([]F, len(values))
	for i, v := range values {
		if math.Abs(v) > 1e-30 {
			result[i] = F(v)
		}
	}
	return result
}

// chain runs the layers, where multiply adds a layer's weights times in to its z.
func chain[F float](net *network.Network, weights func(*network.Layer) []float64, multiply func(l *layer[F], in []F)) forwardPass {
	var layers []layer[F]
	for _, l := range net.Layers {
		layers = append(layers, layer[F]{converted[F](weights(&l)), converted[F](l.Bias), converted[F](l.Slopes), make([]F, l.Out)})
	}
	inputs := make([]F, net.Inputs())
	return func(x, y []float64) {
		in := inputs
		for i, v := range x {
			in[i] = F(v)
		}
		for k := range layers {
			l := &layers[k]
			copy(l.z, l.bias)
			multiply(l, in)
			in = l.z
			for i, slope := range l.slopes {
				if in[i] < 0 {
					in[i] *= slope
				}
			}
		}
		for i, v := range in {
			y[i] = float64(v)
		}
	}
}

func byRows(l *network.Layer) []float64 { return l.Weights }

func byColumns(l *network.Layer) []float64 {
	columns := make([]float64, len(l.Weights))
	for k, v := range l.Weights {
		columns[k%l.In*l.Out+k/l.In] = v
	}
	return columns
}

func dense[F float](net *network.Network, gemv func(blas.Transpose, int, int, F, []F, int, []F, int, F, []F, int)) forwardPass {
	return chain(net, byRows, func(l *layer[F], in []F) {
		gemv(blas.NoTrans, len(l.z), len(in), 1, l.weights, len(in), in, 1, 1, l.z, 1)
	})
}

// sparse passes over the columns of the units that a ReLU has turned off.
func sparse[F float](net *network.Network, axpy func(int, F, []F, int, []F, int)) forwardPass {
	return chain(net, byColumns, func(l *layer[F], in []F) {
		for j, v := range in {
			if v != 0 {
				axpy(len(l.z), v, l.weights[j*len(l.z):], 1, l.z, 1)
			}
		}
	})
}
