package benchmarks

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"eqtree/invariants"
	"eqtree/network"
)

// actorJSON is the network of examples/mountaincar, as a test confirms.
//
//go:embed actor.json
var actorJSON []byte

const actorInvariants = `input position in [-1.2, 0.6]
input velocity in [-0.07, 0.07]
output force
`

// paperActor returns the 2-8-8-1 MountainCarContinuous actor and its observation space.
func paperActor() (*network.Model, *invariants.Spec, error) {
	net := new(network.Network)
	if err := json.Unmarshal(actorJSON, net); err != nil {
		return nil, nil, fmt.Errorf("the built-in actor is damaged: %w", err)
	}
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)},
		invariants.Source{Name: "car.inv", Data: []byte(actorInvariants)})
	return &network.Model{Network: net}, spec, err
}

// randomSubject returns a seeded network with two hidden layers, on [-1, 1] in each input.
// Its weights are distributed like those of an untrained torch.nn.Linear.
func randomSubject(inputs, width int) (name string, model *network.Model, spec *invariants.Spec, err error) {
	rng := rand.New(rand.NewPCG(uint64(inputs), uint64(width)))
	layer := func(in, out int, slopes []float64) network.Layer {
		values := make([]float64, (in+1)*out)
		for i := range values {
			values[i] = float64(float32((2*rng.Float64() - 1) / math.Sqrt(float64(in))))
		}
		return network.Layer{In: in, Out: out, Weights: values[:in*out], Bias: values[in*out:], Slopes: slopes}
	}
	relu := make([]float64, width)
	net := &network.Network{Layers: []network.Layer{layer(inputs, width, relu), layer(width, width, relu), layer(width, 1, nil)}, Final: network.None}
	spec, err = invariants.Parse(invariants.Options{Inputs: inputs, Outputs: 1, Box: strings.Repeat(",-1:1", inputs)[1:]})
	return fmt.Sprintf("%d-%d-%[2]d-1", inputs, width), &network.Model{Network: net}, spec, err
}
