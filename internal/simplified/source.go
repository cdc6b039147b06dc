package simplified

import "eqtree/network"

// A Source is the network that a tree approximates. Its columns are the inputs, and
// then the values of its units. It is undefined wherever one of those is.
type Source struct {
	Inputs  int
	Units   []Unit // each over earlier columns
	Outputs []Sum  // before the final step

	Final         network.Final
	Scale, Offset []float64
	// Curves names what is not piecewise linear in it, for messages.
	Curves []string
}

// A Sum is Bias plus each weight times its column. The columns ascend, and no weight is 0.
type Sum struct {
	Bias    float64
	Columns []int
	Weights []float64
}

// A Unit is a function of the sum Of.
type Unit struct {
	Kind      Kind
	Parameter float64 // a hinge's slope or a power's exponent, and else 0
	Of        Sum
	Times     Sum // a product's other factor
}

// A Kind names a function of z.
type Kind string

// The kinds of unit.
const (
	Hinge       Kind = "hinge"   // z > 0 ? z : slope·z
	Product     Kind = "product" // z·Times
	Power       Kind = "power"   // z^n for a whole n, with 0 < |n| ≤ MaxExponent
	Step        Kind = "step"    // z > 0 ? 1 : 0
	Floor       Kind = "floor"
	Tanh        Kind = "tanh"
	Sigmoid     Kind = "sigmoid"
	Softplus    Kind = "softplus"  // log(1 + exp z)
	ELU         Kind = "elu"       // z > 0 ? z : exp z - 1
	GELU        Kind = "gelu"      // z·(1 + erf(z/√2))/2
	TanhGELU    Kind = "gelu_tanh" // z·(1 + tanh(√(2/π)·(z + 0.044715·z³)))/2
	SiLU        Kind = "silu"      // z·sigmoid z
	Mish        Kind = "mish"      // z·tanh(softplus z)
	Erf         Kind = "erf"
	Exp         Kind = "exp"
	Log         Kind = "log"
	Sqrt        Kind = "sqrt"
	InverseSqrt Kind = "inverse_sqrt"
	Sin         Kind = "sin"
	Cos         Kind = "cos"
)

// Kinds lists every kind.
var Kinds = []Kind{Hinge, Product, Power, Step, Floor, Tanh, Sigmoid, Softplus, ELU, GELU, TanhGELU, SiLU, Mish, Erf, Exp, Log, Sqrt, InverseSqrt, Sin, Cos}

// MaxExponent bounds the size of a power's exponent.
const MaxExponent = 64
