package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/sb3"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func zipped(t testing.TB, members map[string][]byte) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, err := writer.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = member.Write(members[name])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func unzipped(t testing.TB, name string) map[string][]byte {
	a, err := checkpoint.OpenArchive(fixture(t, name))
	if err != nil {
		t.Fatal(err)
	}
	members := map[string][]byte{}
	for _, name := range a.Names {
		if members[name], err = a.Read(t.Context(), name); err != nil {
			t.Fatal(err)
		}
	}
	return members
}

// withAttribute returns an agent's members with one attribute replaced.
func withAttribute(t testing.TB, members map[string][]byte, name string, value any) map[string][]byte {
	var data map[string]any
	if err := json.Unmarshal(bytes.ReplaceAll(members["data"], []byte("Infinity"), []byte("0")), &data); err != nil {
		t.Fatal(err)
	}
	data[name] = value
	changed := maps.Clone(members)
	changed["data"], _ = json.Marshal(data)
	return changed
}

func TestObservationSpaceBoundsTheInputs(t *testing.T) {
	for _, statistics := range []string{"", "testdata/agents/vecnormalize.pkl"} {
		model, err := Read("testdata/agents/ppo.zip", network.ReadOptions{Normalize: statistics})
		if err != nil {
			t.Fatal(err)
		}
		lower, upper := []float64{float64(float32(-2.1)), math.Inf(-1), math.Inf(-1)}, []float64{2.5, math.Inf(1), 3}
		if !slices.Equal(model.Lower, lower) || !slices.Equal(model.Upper, upper) {
			t.Errorf("bounds %v and %v, want %v and %v", model.Lower, model.Upper, lower, upper)
		}
		if slices.Contains(model.Files, "testdata/agents/vecnormalize.pkl") != (statistics != "") {
			t.Errorf("files %q with --normalize %q", model.Files, statistics)
		}
	}
}

func TestUnreadableWeightFilesAreNamed(t *testing.T) {
	dqn := unzipped(t, "agents/dqn.zip")
	swapped := maps.Clone(dqn)
	swapped["policy.pth"] = unzipped(t, "agents/sac.zip")["policy.pth"]
	nested := "\x80\x02" + strings.Repeat("]", 1000) + strings.Repeat("a", 999) + "."
	doubling := "\x80\x02]" + strings.Repeat("2\x86", 60) + "."
	for words, data := range map[string][]byte{
		"TorchScript":        zipped(t, map[string][]byte{"m/data.pkl": nil, "m/constants.pkl": nil, "m/code/__torch__.py": nil}),
		"torch.export":       zipped(t, map[string][]byte{"m/archive_format": nil}),
		"Stable-Baselines 2": zipped(t, map[string][]byte{"data": nil, "parameter_list": nil}),
		"unpack it":          zipped(t, map[string][]byte{"model.onnx": nil}),
		"future_option":      zipped(t, withAttribute(t, dqn, "policy_kwargs", map[string]any{"future_option": true})),
		"lacks the tensor":   zipped(t, swapped),
		"numpy.savez":        []byte("\x93NUMPY\x01\x00"),
		"scikit-learn":       []byte("\x80\x02csklearn.neural_network\nMLPRegressor\n)\x81."),
		"no Linear layer":    []byte("\x80\x02cos\nsystem\nX\x04\x00\x00\x00true\x85R."),
		"64 deep":            []byte(nested),
		"values":             []byte(doubling),
	} {
		_, err := readWeights(t.Context(), data, network.ReadOptions{})
		requireRefusal(t, err, words)
	}
}

func TestMemoryIgnoresDeclaredLengths(t *testing.T) {
	header := "{'descr': '<f8', 'fortran_order': False, 'shape': (4000, 4000), }"
	for _, data := range [][]byte{
		[]byte("\x80\x02X\x00\x00\x00\x20."),
		[]byte("\x80\x04\x95\x00\x00\x00\x20\x00\x00\x00\x00."),
		[]byte("\x00\x00\x00\x20\x00\x00\x00\x00{}"),
		zipped(t, map[string][]byte{"weight.npy": []byte("\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header)}),
		fixture(t, "weights/expanded.pt"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readWeights(t.Context(), data, network.ReadOptions{})
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 16<<20 {
			t.Errorf("%.20q: allocated %d bytes, with the error %v", data, allocated, err)
		}
	}
}

func TestTruncatedWeightFilesAreRefused(t *testing.T) {
	for _, name := range []string{"weights/zip.pt", "weights/views.pt", "weights/dumped.pkl", "weights/plain.safetensors", "weights/rows.npz", "agents/dqn.zip"} {
		data := fixture(t, name)
		for length := range data {
			if _, err := readWeights(t.Context(), data[:length], network.ReadOptions{}); err == nil {
				t.Fatalf("%s was read from its first %d bytes", name, length)
			}
		}
	}
}

func TestOddStateDictsAreRefused(t *testing.T) {
	const tensor = "ctorch._utils\n_rebuild_tensor_v2\n(NK\x00K\x02K\x03\x86K\x01\x85tR" // two dimensions, one stride
	const dropout = "ctorch.nn.modules.dropout\nDropout\n)\x81}(U\x08_modules}U\x06weight" + tensor + "ub"
	for _, items := range []string{
		"U\x06kernel" + tensor,
		"U\x01a}U\x06weight" + tensor + "sU\x01b}U\x01c" + dropout + "s",
		"U\x03a.x}U\x06weight" + tensor + "sU\x03a.y}U\x06weight" + tensor + "s",
	} {
		_, err := readWeights(t.Context(), []byte("\x80\x02}("+items+"u."), network.ReadOptions{})
		if err == nil || strings.Contains(err.Error(), "damaged") {
			t.Errorf("%q: got %v, want a refusal of its layers", items, err)
		}
	}
	_, err := Read("testdata/weights/columns.npz", network.ReadOptions{Prefix: "arr_0", Layers: []string{"missing"}})
	requireRefusal(t, err, "missing")
}

// requireValidOrRefused is what must hold of any bytes.
func requireValidOrRefused(t *testing.T, data []byte, options network.ReadOptions) {
	model, err := readWeights(t.Context(), data, options)
	if err != nil {
		return
	}
	if err := expr.Validate(model.Network); err != nil {
		t.Fatal(err)
	}
	if model.Lower != nil && (len(model.Lower) != model.Network.Inputs() || len(model.Upper) != len(model.Lower)) {
		t.Fatalf("%d and %d bounds for %d inputs", len(model.Lower), len(model.Upper), model.Network.Inputs())
	}
}

func FuzzWeightFile(f *testing.F) {
	for _, folder := range []string{"weights/", "checkpoints/"} {
		for _, c := range loadWeightsCases(f, "testdata/"+folder) {
			options := c.options("")
			f.Add(fixture(f, folder+c.Args[0]), options.Prefix, strings.Join(options.Layers, " "))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, prefix, layers string) {
		requireValidOrRefused(t, data, network.ReadOptions{Prefix: prefix, Layers: strings.Fields(layers)})
	})
}

// FuzzTensorNames reaches the search for the network without passing a parser.
// Each word is a tensor's name, with a digit for each dimension after a colon.
func FuzzTensorNames(f *testing.F) {
	f.Add("fc1.weight:32 fc1.bias:3 bn1.running_mean:3 bn1.running_var:3 bn1.weight:3 act.weight:1 out.weight:13", "")
	f.Add("a.0.weight:32 a.2.weight:23 b.0.0.weight:32 b.1.weight:3 b.2.weight:13 log_std:1 obs.mean:2", "a relu b")
	f.Add("W0:32 b0:3 W1:13 b1:1 arr_0:22 arr_1:2 0:21 1:1", "W0")
	f.Fuzz(func(t *testing.T, tensors, layers string) {
		const most = 1 << 10
		header := map[string]any{}
		for word := range strings.FieldsSeq(tensors) {
			name, digits, _ := strings.Cut(word, ":")
			shape, count := []int{}, 1
			for _, digit := range []byte(digits[:min(len(digits), 4)]) {
				shape, count = append(shape, int(digit%4)), count*int(digit%4)
			}
			header[name] = map[string]any{"dtype": "U8", "shape": shape, "data_offsets": []int{0, count}}
		}
		text, _ := json.Marshal(header)
		length := []byte{byte(len(text)), byte(len(text) >> 8), 0, 0, 0, 0, 0, 0}
		requireValidOrRefused(t, slices.Concat(length, text, bytes.Repeat([]byte{1}, most)), network.ReadOptions{Layers: strings.Fields(layers)})
	})
}

// FuzzZipMember changes one member, which a checksum would otherwise shield.
func FuzzZipMember(f *testing.F) {
	archives := []map[string][]byte{unzipped(f, "weights/zip.pt"), unzipped(f, "weights/rows.npz"), unzipped(f, "agents/qrdqn.zip")}
	names := []string{"zip/data.pkl", "W0.npy", "data"}
	for i, name := range names {
		f.Add(uint8(i), archives[i][name])
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		i := int(which) % len(names)
		members := maps.Clone(archives[i])
		members[names[i]] = content
		requireValidOrRefused(t, zipped(t, members), network.ReadOptions{})
	})
}

// FuzzAgentPickle changes the pickles in and beside an agent.
func FuzzAgentPickle(f *testing.F) {
	members := unzipped(f, "agents/a2c.zip")
	names := []string{"policy_class", "policy_kwargs", "observation_space", "action_space"}
	var data map[string]json.RawMessage
	if err := json.Unmarshal(members["data"], &data); err != nil {
		f.Fatal(err)
	}
	for i, name := range names {
		var attribute map[string][]byte
		if err := json.Unmarshal(data[name], &attribute); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), attribute[":serialized:"])
	}
	f.Add(uint8(len(names)), fixture(f, "agents/vecnormalize.pkl"))
	whole := zipped(f, members)
	f.Fuzz(func(t *testing.T, which uint8, pickle []byte) {
		if int(which) < len(names) {
			changed := withAttribute(t, members, names[which], map[string][]byte{":serialized:": pickle})
			requireValidOrRefused(t, zipped(t, changed), network.ReadOptions{})
			return
		}
		model, err := readWeights(t.Context(), whole, network.ReadOptions{})
		if err == nil && sb3.Normalize(t.Context(), model, pickle) == nil {
			err = expr.Validate(model.Network)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
