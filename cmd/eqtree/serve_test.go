package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

const servedModel = "../../examples/mountaincar/car.onnx"

func TestServeReadsFloat32sAsDecimalsOrBounds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "car.eqt")
	cli(t, "build", servedModel, "--box", "0.1:0.1,0:0.69999999", "-o", path).want(0)
	request := func(single, explain bool, point ...float64) string {
		data, _ := binary.Append(nil, binary.LittleEndian, serveRequest{Points: 1, Explain: explain})
		data, _ = binary.Append(data, binary.LittleEndian, []bool{single, single})
		data, _ = binary.Append(data, binary.LittleEndian, point)
		return string(data)
	}
	a, b := float64(float32(0.1)), float64(float32(0.7))
	requests := request(false, false, 0.1, 0.69999999) + request(true, false, a, b) + request(false, false, a, b) + request(true, true, a, b)
	replies := strings.NewReader(cliWithInput(t, requests, "serve", path).want(0, `"rules":`).stdout)
	var answers [3]struct{ Force, Inside float64 }
	if err := binary.Read(replies, binary.LittleEndian, &answers); err != nil {
		t.Fatal(err)
	}
	if answers[0].Inside != 1 || answers[1] != answers[0] || answers[2].Inside != 0 {
		t.Errorf("answers %v; want the same inside twice, then one outside", answers)
	}
	cliWithInput(t, requests[:11], "serve", path).want(2, "cannot read a point")
	cliWithInput(t, request(true, false, math.NaN(), 0), "serve", path).want(2, "NaN")
}

func TestServeGivesTheDecimalsThatPointsMean(t *testing.T) {
	data, _ := binary.Append(nil, binary.LittleEndian, serveRequest{Points: 1, Decimals: true})
	data, _ = binary.Append(data, binary.LittleEndian, []bool{false, true})
	data, _ = binary.Append(data, binary.LittleEndian, []float64{0.25, float64(float32(0.7))})
	cliWithInput(t, string(data), "serve", servedModel, "--box", "0:1,0:0.69999999").want(0, "2.5e-01,0.69999999\n")
}

func TestAttachedFramesMessagesAndEndsWithStdin(t *testing.T) {
	stdin, parent := io.Pipe()
	defer parent.Close()
	var stderr bytes.Buffer
	code := run([]string{"attached", "--", "info", servedModel, "--assume", "z > 0"}, stdin, io.Discard, &stderr)
	var message string
	if err := json.Unmarshal(stderr.Bytes(), &message); err != nil || code != exitBadInput || !strings.Contains(message, "^") {
		t.Errorf("exit %d with %q: %v", code, &stderr, err)
	}
	// Unless it is interrupted, this build of the full tree ends at the time-out.
	endless := filepath.Join(t.TempDir(), "endless.eqt")
	layers := strings.Repeat("1,\n", 100) + strings.Repeat("1,", 50) + "\n0,\n"
	model := writeFile(t, "wide.nnet", "2,1,1,50,\n1,50,1,\n0,\n-1,\n1,\n0,0,\n1,1,\n"+layers)
	cli(t, "attached", "--", "build", model, "--strategy", "none", "--max-leaves", "1e18", "--timeout", "60", "-o", endless).want(3, "interrupted")
}
