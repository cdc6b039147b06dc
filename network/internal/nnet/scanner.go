package nnet

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"eqtree/internal/exact"
	"eqtree/network/internal/limit"
)

// A scanner reads the lines of numbers in a file.
type scanner struct {
	rest       []byte
	line       int
	commas     bool // the last line read ended in a comma
	cut        bool // the file ended in it without one, although the line before had one
	extraWidth bool // the header repeats the last width
	weights    int  // read so far
}

func newScanner(data []byte) *scanner {
	return &scanner{rest: bytes.TrimPrefix(data, []byte("\ufeff"))}
}

func (s *scanner) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\r' }

// next returns the next line that is neither blank nor a comment, or nil.
func (s *scanner) next() []byte {
	for len(s.rest) > 0 {
		line, rest, ended := bytes.Cut(s.rest, []byte("\n"))
		s.rest = rest
		s.line++
		content, _, _ := bytes.Cut(line, []byte("//"))
		content, _, _ = bytes.Cut(content, []byte("#"))
		if len(bytes.TrimFunc(content, isSeparator)) > 0 {
			comma := bytes.HasSuffix(bytes.TrimSpace(content), []byte(","))
			s.cut, s.commas = !ended && !comma && s.commas, comma
			return content
		}
	}
	return nil
}

func (s *scanner) peek() []byte {
	ahead := *s
	return ahead.next()
}

// row returns the numbers on the next line, which holds what is named.
func (s *scanner) row(what string) ([]float64, error) {
	line := s.next()
	if line == nil {
		return nil, s.errorf("the file is truncated before %s; copy it again", what)
	}
	var numbers []float64
	for word := range bytes.FieldsFuncSeq(line, isSeparator) {
		if len(word) > exact.MaxDigits || len(numbers) > 2*limit.Width {
			return nil, s.errorf("a number or the line is longer than the limit of %d digits and %d numbers", exact.MaxDigits, 2*limit.Width)
		}
		number, err := strconv.ParseFloat(string(word), 64)
		if err != nil || math.IsNaN(number) {
			return nil, s.errorf("%.40q among %s is not a number that float64 can hold", word, what)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func (s *scanner) requireEnd() error {
	if s.cut {
		return s.errorf("the file may be truncated inside its last number; if it is whole, end the line with a comma")
	}
	if s.next() != nil {
		return s.errorf("there are more numbers than the header's widths call for")
	}
	return nil
}
