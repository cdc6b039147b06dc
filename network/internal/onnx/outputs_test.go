package onnx

import (
	"math"
	"slices"
	"testing"

	"eqtree/network"
)

func TestOutputsAreJoinedInTheOrderAsked(t *testing.T) {
	for _, batch := range []int{1, 3} {
		data := file(17, input("x", batch, 2), matrix, ops("m = MatMul x w; y = Relu x; t = Tanh x"), output("m"), output("t"))
		read := func(outputs ...string) (*network.Model, error) {
			return Read(t.Context(), data, "", network.ReadOptions{Outputs: outputs})
		}
		first := mustRead(t, data)
		requireOutputs(t, first, []float64{1, -1}, -2, -2)
		requireNote(t, first.Assumed, `first of the file's 3 outputs, "m"`)

		model, err := read("y", "0")
		if err != nil {
			t.Fatal(err)
		}
		requireOutputs(t, model, []float64{1, -1}, 1, 0, -2, -2)
		requireNote(t, model.Understood, "starts at y2")
		if !slices.Equal(model.Outputs, []string{"m", "t", "y"}) || batch == 1 && model.Assumed != nil {
			t.Errorf("got %+v", model)
		}
		if model, err = read("m", "t"); err != nil {
			t.Fatal(err)
		}
		requireClose(t, model, []float64{1, -1}, -2, -2, math.Tanh(1), math.Tanh(-1))
		_, err = read("3")
		requireError(t, err, `["m" "t" "y"]`)
	}
}
