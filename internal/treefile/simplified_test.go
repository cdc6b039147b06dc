package treefile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"eqtree/internal/simplified"
	"eqtree/network"
)

func sample() *Simplified {
	form := func(a, b int64) simplified.Form { return simplified.Form{big.NewRat(a, 10), big.NewRat(b, 1000)} }
	leaf := func(bound float64, proof string) *simplified.Node {
		return &simplified.Node{Action: -1, Formula: []simplified.Form{form(3, -7)}, Bound: bound, Seen: 0.125, Visits: 2, Proof: []byte(proof)}
	}
	x := simplified.Sum{Bias: 0.1, Columns: []int{0}, Weights: []float64{2}}
	return &Simplified{
		Source: &simplified.Source{
			Inputs: 1, Units: []simplified.Unit{{Kind: simplified.Power, Parameter: -2, Of: x}, {Kind: simplified.Product, Of: x, Times: x}},
			Outputs: []simplified.Sum{{Columns: []int{1, 2}, Weights: []float64{1, -1}}},
			Final:   network.Tanh, Scale: []float64{2}, Offset: []float64{1}, Curves: []string{"a product"},
		},
		Domain: "input x in [0, 1]\n", Assumed: []string{"something"},
		Tree: &simplified.Tree{
			Root:  &simplified.Node{Rule: form(10, 1), Action: -1, Then: leaf(0.5, "one"), Else: leaf(math.Inf(1), "another")},
			Lower: []float64{math.Inf(-1)}, Upper: []float64{1.5}, Points: 5,
		},
	}
}

func written(t testing.TB, s *Simplified) []byte {
	var file bytes.Buffer
	if err := s.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// readPayload gives a payload sound checksums, and reads the file.
func readPayload(payload []byte) (*Simplified, error) {
	var file bytes.Buffer
	blocks, _ := begin(&file, SimplifiedVersion)
	_, _ = blocks.Write(payload)
	_ = blocks.flush()
	return ReadSimplified(bytes.NewReader(file.Bytes()), int64(file.Len()))
}

func payloadOf(file []byte) []byte { return file[preambleSize : len(file)-4] }

func TestASimplifiedTreeComesBackWhole(t *testing.T) {
	if back, err := readPayload(payloadOf(written(t, sample()))); err != nil || !reflect.DeepEqual(back, sample()) {
		t.Errorf("got %+v, %v", back, err)
	}
}

func TestAMalformedSimplifiedTreeIsNamedDamaged(t *testing.T) {
	payload := payloadOf(written(t, sample()))
	end := 8 + binary.LittleEndian.Uint64(payload)
	for _, test := range [][3]string{
		{`"rule":[1,0.001]`, `"rule":[1]`, "one coefficient for each input"},
		{`0.001`, `0.00100000000000000000001`, "shortest decimal"},
		{`0.001`, `1e-300`, "extreme size"},
		{`0.001`, `1e99999`, "exponent"},
		{`"bound":0.5`, `"bound":-0.5`, "out of range"},
		{`"bound":0.5`, `"bound":0.5,"action":0`, "one formula for each output"},
		{`"points":5`, `"points":3`, "more visits"},
		{`"agreeing":0`, `"agreeing":6`, "contradict"},
		{`"upper":[1.5]`, `"upper":[]`, "limits"},
		{`"final":"tanh"`, `"final":"cosh"`, "final step"},
		{`"inputs":1`, `"inputs":1000000000000`, "inputs"},
		{`"units":2`, `"units":1000000000000`, "ends too early"},
		{`"proof":3`, `"proof":-3`, "ends too early"},
		{`"proof":3`, `"proof":2`, "follows its last leaf"},
		{`"nodes":[`, `"nodes":[{"rule":[1,0]},`, "not a tree"},
	} {
		text := strings.Replace(string(payload[8:end]), test[0], test[1], 1)
		_, err := readPayload(append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), payload[end:]...))
		if err == nil || !strings.Contains(err.Error(), "damaged") || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("with %s: got %v", test[1], err)
		}
	}
}

func FuzzReadSimplified(f *testing.F) {
	f.Add(payloadOf(written(f, sample())))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if s, err := readPayload(payload); err == nil {
			written(t, s)
		}
	})
}
