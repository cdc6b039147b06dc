package enclose

import (
	"math"

	"eqtree/internal/simplified"
)

// A Function is a kind of unit of one argument.
type Function interface {
	// Band bounds the function on z.
	Band(z Interval) Band
	// Estimate returns roughly its value.
	Estimate(z float64) float64
}

// Of returns the function of a unit that is no product, or nil if its kind is unknown.
func Of(kind simplified.Kind, parameter float64) Function {
	switch kind {
	case simplified.Hinge:
		return Hinge(parameter)
	case simplified.Power:
		return power(int(parameter))
	}
	return functions[kind]
}

var functions = map[simplified.Kind]Function{
	simplified.Floor: stairs(math.Floor),
	simplified.Step:  stairs(func(z float64) float64 { return math.Ceil(min(max(z, 0), 1)) }),
	simplified.Tanh: &curve{at: tanh, bend: func(_, t Interval) Interval {
		return t.times(t.times(t).complement()).Scaled(-2)
	}},
	simplified.Sigmoid: &curve{at: sigmoid, bend: func(_, s Interval) Interval {
		return sigmoidSlope(s).times(s.Scaled(2).complement())
	}},
	simplified.Softplus: &curve{at: softplus, bend: func(z, _ Interval) Interval { return sigmoidSlope(z.rising(sigmoid)) }},
	simplified.ELU:      &curve{at: elu, bend: eluBend},
	simplified.Erf: &curve{at: erf, bend: func(z, _ Interval) Interval {
		return z.times(z.power(2).Negated().rising(exp)).times(rounded(-4 / math.SqrtPi))
	}},
	simplified.Exp: &curve{at: exp, bend: func(_, value Interval) Interval { return value }},
	simplified.Log: &curve{at: log, bend: func(z, _ Interval) Interval { return z.power(-2).Negated() }},
	simplified.Sqrt: &curve{at: sqrt, bend: func(_, root Interval) Interval {
		return root.power(-3).Scaled(-0.25)
	}},
	simplified.InverseSqrt: &curve{
		at:   func(z float64) Interval { return sqrt(z).inverse() },
		bend: func(_, value Interval) Interval { return value.power(5).Scaled(0.75) },
	},
	simplified.Sin:      sinusoid(1),
	simplified.Cos:      sinusoid(0),
	simplified.SiLU:     gated(func(z Interval) Interval { return z.rising(sigmoid) }, sigmoidGate),
	simplified.GELU:     gated(normal, normalGate),
	simplified.TanhGELU: gated(func(z Interval) Interval { return cubic(z).rising(sigmoid) }, cubicGate),
	simplified.Mish:     gated(func(z Interval) Interval { return z.rising(softplus).rising(tanh) }, mishGate),
}

func sigmoid(z float64) Interval { return exp(-z).shifted(1).inverse().Within(Interval{0, 1}) }

// sigmoidSlope takes the sigmoid's value.
func sigmoidSlope(s Interval) Interval { return s.times(s.complement()).Within(Interval{0, 0.25}) }

// tanh |z| is (1 - e)/(1 + e) for e = exp(-2|z|) ≤ 1. That at most doubles the error of e,
// which is less than the 2^-45 that exp is wide, and adds three roundings.
func tanh(z float64) Interval {
	e := exp(-2 * math.Abs(z)).Lower
	t := math.Copysign((1-e)/(1+e), z)
	return Interval{t - 0x1p-43, t + 0x1p-43}.Within(Interval{-1, 1})
}

func softplus(z float64) Interval {
	return exp(-math.Abs(z)).shifted(1).rising(log).shifted(max(z, 0)).Within(notNegative)
}

func sqrt(z float64) Interval { return rounded(math.Sqrt(z)).Within(notNegative) }

func elu(z float64) Interval {
	if z > 0 {
		return Exactly(z)
	}
	return exp(z).shifted(-1)
}

// eluBend is e^z up to 0, and then 0. The slope has no jump there.
func eluBend(z, value Interval) Interval {
	switch {
	case z.Lower >= 0:
		return Interval{}
	case z.Upper > 0:
		return Interval{0, 1}
	}
	return value.shifted(1)
}

func power(n int) *curve {
	return &curve{
		at:    func(z float64) Interval { return Exactly(z).power(n) },
		image: func(z, _ Interval) Interval { return z.power(n) },
		bend:  func(z, _ Interval) Interval { return z.power(n - 2).Scaled(float64(n * (n - 1))) },
	}
}

func sinusoid(first int) *curve {
	return &curve{
		at:    func(z float64) Interval { return wave(z, first) },
		image: func(z, ends Interval) Interval { return Interval{-1, 1}.Within(ends.Plus(sag(z, Interval{-1, 1}))) },
		bend:  func(_, value Interval) Interval { return value.Negated() },
	}
}

// gated returns z·g(z), whose second derivative is 2g' + z·g". Each such curve here
// lies less than 0.32 below max(z, 0), and never above it.
func gated(gate func(z Interval) Interval, derivatives func(z Interval) (slope, bend Interval)) *curve {
	return &curve{
		at: func(z float64) Interval { return gate(Exactly(z)).Scaled(z) },
		image: func(z, _ Interval) Interval {
			return Interval{max(z.Lower, 0), max(z.Upper, 0)}.Plus(Interval{-0.32, 0}).Within(z.times(gate(z)))
		},
		bend: func(z, _ Interval) Interval {
			slope, bend := derivatives(z)
			return slope.Scaled(2).Plus(z.times(bend))
		},
	}
}

func sigmoidGate(z Interval) (slope, bend Interval) {
	s := z.rising(sigmoid)
	slope = sigmoidSlope(s)
	return slope, slope.times(s.Scaled(2).complement())
}

// normal is the standard normal distribution.
func normal(z Interval) Interval {
	return z.times(rounded(1 / math.Sqrt2)).rising(erf).shifted(1).Scaled(0.5)
}

func normalGate(z Interval) (slope, bend Interval) {
	slope = z.power(2).Scaled(-0.5).rising(exp).times(rounded(1 / (math.Sqrt2 * math.SqrtPi)))
	return slope, slope.times(z).Negated()
}

// The gate (1 + tanh q)/2 of GELU's approximation is sigmoid 2q, and 2q has these coefficients.
const (
	linearTerm = 2 * math.Sqrt2 / math.SqrtPi
	cubicTerm  = 0.044715 * linearTerm
)

func cubic(z Interval) Interval {
	return z.times(rounded(linearTerm)).Plus(z.power(3).times(rounded(cubicTerm)))
}

func cubicGate(z Interval) (slope, bend Interval) {
	outerSlope, outerBend := sigmoidGate(cubic(z))
	innerSlope, innerBend := z.power(2).times(rounded(3*cubicTerm)).Plus(rounded(linearTerm)), z.times(rounded(6*cubicTerm))
	return outerSlope.times(innerSlope), outerBend.times(innerSlope.power(2)).Plus(outerSlope.times(innerBend))
}

// With g = tanh(softplus z) and s = sigmoid z, g' = (1 - g²)·s and g" = g'·(1 - s - 2gs).
func mishGate(z Interval) (slope, bend Interval) {
	g, s := z.rising(softplus).rising(tanh), z.rising(sigmoid)
	slope = g.power(2).complement().times(s)
	return slope, slope.times(s.times(g.Scaled(2).shifted(1)).complement())
}
