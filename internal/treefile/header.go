package treefile

import (
	"encoding/binary"
	"encoding/json"
	"math"

	"eqtree/network"
)

// A Header is all that a tree says besides its nodes.
type Header struct {
	Network *network.Network
	Domain  string   // names and assumptions, in the invariant language
	Assumed []string // defaults that stood in when the model was read
}

// description is the header's JSON part. Readers ignore unknown fields.
type description struct {
	Widths  []int         `json:"widths"`
	Final   network.Final `json:"final"`
	Scaled  bool          `json:"scaled"`
	Domain  string        `json:"domain"`
	Assumed []string      `json:"assumed,omitempty"`
}

// Encode returns the header's bytes: a length, JSON, and the tensors.
func (h *Header) Encode() []byte {
	net := h.Network
	d := description{Widths: []int{net.Inputs()}, Final: net.Final, Scaled: net.Scale != nil, Domain: h.Domain, Assumed: h.Assumed}
	var tensors [][]float64
	count := 2 * len(net.Scale)
	for _, l := range net.Layers {
		d.Widths = append(d.Widths, l.Out)
		tensors = append(tensors, l.Weights, l.Bias, l.Slopes)
		count += len(l.Weights) + 2*l.Out
	}
	text, _ := json.Marshal(d) // strings and integers always encode
	data := make([]byte, 0, 8+len(text)+8*count)
	data = append(binary.LittleEndian.AppendUint64(data, uint64(len(text))), text...)
	for _, tensor := range append(tensors, net.Scale, net.Offset) {
		for _, v := range tensor {
			data = appendFloat(data, v)
		}
	}
	return data
}

// cutJSON decodes the length and the JSON with which a payload starts, and returns the rest.
func cutJSON(data []byte, value any) ([]byte, error) {
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)-8) {
		return nil, damaged("its header is incomplete")
	}
	end := 8 + int(binary.LittleEndian.Uint64(data))
	if err := json.Unmarshal(data[8:end], value); err != nil {
		return nil, damaged("its header is not JSON")
	}
	return data[end:], nil
}

// DecodeHeader is the inverse of Encode. The network that it returns is valid.
func DecodeHeader(data []byte) (*Header, error) {
	var d description
	data, err := cutJSON(data, &d)
	if err != nil {
		return nil, err
	}
	complete := true
	take := func(rows, columns int) []float64 {
		if rows < 1 || columns < 1 || rows > len(data)/8/columns {
			complete = false
			return nil
		}
		tensor := make([]float64, rows*columns)
		for i := range tensor {
			tensor[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		}
		data = data[8*len(tensor):]
		return tensor
	}
	net := &network.Network{Final: d.Final}
	for k := 1; k < len(d.Widths) && complete; k++ {
		l := network.Layer{In: d.Widths[k-1], Out: d.Widths[k]}
		l.Weights, l.Bias = take(l.Out, l.In), take(l.Out, 1)
		if k < len(d.Widths)-1 {
			l.Slopes = take(l.Out, 1)
		} else if d.Scaled {
			net.Scale, net.Offset = take(l.Out, 1), take(l.Out, 1)
		}
		net.Layers = append(net.Layers, l)
	}
	if !complete || len(data) > 0 {
		return nil, damaged("its weights do not fit its layers")
	}
	if err := net.Validate(); err != nil {
		return nil, damaged("%v", err)
	}
	return &Header{Network: net, Domain: d.Domain, Assumed: d.Assumed}, nil
}
