package benchmarks

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/network/modelfile"
)

func TestActorIsTheExample(t *testing.T) {
	actor, _, err := paperActor()
	if err != nil {
		t.Fatal(err)
	}
	example, err := modelfile.Read(testkit.Root("examples", "mountaincar", "car.onnx"), network.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(actor.Network, example.Network) {
		t.Error("actor.json is not the JSON encoding of the network in car.onnx")
	}
	text, err := os.ReadFile(testkit.Root("examples", "mountaincar", "car.inv"))
	if err != nil || !strings.HasSuffix(string(text), actorInvariants) {
		t.Errorf("the actor's invariants are not those of car.inv: %v\n%s", err, text)
	}
}
