package plant

import "slices"

// A Snapshot is one step of a run, in the order of the plant's columns.
type Snapshot struct {
	Step                                 int
	Time                                 float64
	States, Inputs, Vars, Bools, Outputs []float64
	Action                               int // -1 unless the final step is argmax
}

// Snapshot returns the step that the machine has decided.
func (m *Machine) Snapshot() Snapshot {
	s := Snapshot{m.Step, m.Time(m.Step), slices.Clone(m.Given(m.Start)), m.Read(m.Inputs), m.Read(m.Vars), m.Read(m.Bools), m.Read(m.Outputs), -1}
	if m.Action >= 0 {
		s.Action = int(m.Values[m.Action])
	}
	return s
}

// Read returns the values of some columns.
func (m *Machine) Read(columns []Column) []float64 {
	values := make([]float64, len(columns))
	for k, c := range columns {
		values[k] = m.Values[c.Node]
	}
	return values
}
