package treefile

import (
	"encoding/binary"
	"errors"
	"math"

	"eqtree/internal/simplified"
)

// appendGraph writes the units of a simplified tree's source, and then its outputs.
func appendGraph(out []byte, s *simplified.Source) []byte {
	for _, u := range s.Units {
		out = append(binary.AppendUvarint(out, uint64(len(u.Kind))), u.Kind...)
		if out = appendSum(appendFloat(out, u.Parameter), u.Of); u.Kind == simplified.Product {
			out = appendSum(out, u.Times)
		}
	}
	for _, y := range s.Outputs {
		out = appendSum(out, y)
	}
	return out
}

func appendSum(out []byte, s simplified.Sum) []byte {
	out = binary.AppendUvarint(appendFloat(out, s.Bias), uint64(len(s.Columns)))
	previous := -1
	for k, column := range s.Columns {
		out, previous = appendFloat(binary.AppendUvarint(out, uint64(column-previous)), s.Weights[k]), column
	}
	return out
}

func appendFloat(out []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(out, math.Float64bits(v))
}

// A decoder takes apart what follows the outline. It keeps its first error, and then
// yields zeros. Whatever it makes takes bytes, so no count in the file can exhaust memory.
type decoder struct {
	data  []byte
	nodes []storedNode
	err   error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) bytes(size int) (taken []byte) {
	if size < 0 || size > len(d.data) {
		d.fail(errors.New("it ends too early"))
	} else if size > 0 {
		taken, d.data = d.data[:size:size], d.data[size:]
	}
	return taken
}

func (d *decoder) float() float64 {
	var word [8]byte
	copy(word[:], d.bytes(len(word)))
	return math.Float64frombits(binary.LittleEndian.Uint64(word[:]))
}

func (d *decoder) count() int {
	value, size := binary.Uvarint(d.data)
	if size <= 0 || value > math.MaxInt32 {
		d.fail(errors.New("its network is malformed"))
		return 0
	}
	d.data = d.data[size:]
	return int(value)
}

func (d *decoder) sum() simplified.Sum {
	s, column := simplified.Sum{Bias: d.float()}, -1
	for left := d.count(); left > 0 && d.err == nil; left-- {
		column += d.count()
		s.Columns, s.Weights = append(s.Columns, column), append(s.Weights, d.float())
	}
	return s
}

func (d *decoder) graph(s *simplified.Source, units, outputs int) {
	for len(s.Units) < units && d.err == nil {
		u := simplified.Unit{Kind: simplified.Kind(d.bytes(d.count())), Parameter: d.float(), Of: d.sum()}
		if u.Kind == simplified.Product {
			u.Times = d.sum()
		}
		s.Units = append(s.Units, u)
	}
	for len(s.Outputs) < outputs && d.err == nil {
		s.Outputs = append(s.Outputs, d.sum())
	}
}
