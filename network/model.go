package network

// A Model is a network together with what its file said about it.
type Model struct {
	Network *Network
	Format  string // such as "ONNX" or "Stable-Baselines3 SAC"
	// Lower and Upper are the model's own input bounds, infinite where it has
	// none, or nil.
	Lower, Upper []float64
	// NoDomain, if set, says why the model's own bounds cannot be used. Whatever
	// needs a domain must then get one from the user.
	NoDomain   string
	Understood []string // how the file was read, and any rounding that took
	Assumed    []string // defaults that stand in for what the file omits
	Unused     []string // tensors that play no part in the network
	Files      []string // every file that was read
	// Outputs names all outputs of an ONNX graph, or all choices of an agent's
	// action, chosen or not.
	Outputs []string
	// Parts divide the inputs, in order, if the file says more of them than their bounds.
	Parts []Part
}

// A Part is some inputs in a row, such as one key of a Dict observation.
type Part struct {
	Name    string // or empty
	Size    int
	Integer bool // each is a discrete choice or a bit
}

// ReadOptions supply what a model file leaves out. Each field is the
// command-line flag of the same name, and its zero value is the default.
type ReadOptions struct {
	Final         string // tanh, sigmoid, softmax, argmax or clip:LO:HI
	Scale, Offset []float64
	Activation    string // such as relu, leaky_relu:SLOPE or identity
	HiddenNorm    string // layer[:EPS] or rms[:EPS]
	Prefix        string
	Layers        []string
	Normalize     string // the path of a vecnormalize.pkl
	// Outputs are those of an ONNX graph to join, by name or index, or the one
	// choice to take from a MultiDiscrete or MultiBinary action.
	Outputs []string
	// InputMean and InputStd make the network take (x − mean)/std. Each is the name
	// of an entry in the file, numbers separated by commas, or "none". InputStd
	// may also be NAME+EPSILON or sqrt(NAME+EPSILON).
	InputMean, InputStd string
	InputClip           float64  // then limits each of those to ±InputClip
	Ignore              []string // entries of a file of weights that play no part
}
