package invariants

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"eqtree/invariants/internal/syntax"
)

// maxSourceBytes bounds a source, before and after decompression.
const maxSourceBytes = 16 << 20

// A Source is an invariant file or a VNN-LIB file, gzipped or not. Its content
// tells which.
type Source struct {
	Name string
	Data []byte
}

// ReadSource reads the file at path.
func ReadSource(path string) (Source, error) {
	f, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer f.Close()
	data, err := readLimited(f)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", path, err)
	}
	return Source{path, data}, nil
}

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSourceBytes+1))
	if len(data) > maxSourceBytes {
		return data, fmt.Errorf("an invariant or VNN-LIB file may hold at most %d MiB", maxSourceBytes>>20)
	}
	return data, err
}

// Recognize reports whether the first few kilobytes of a file look like a Source.
func Recognize(head []byte) bool {
	data, _ := inflate(head) // the stream is cut short
	return syntax.Recognize(&syntax.File{Text: decode(data)})
}

// inflate returns what it could read, also after an error.
func inflate(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		return readLimited(bytes.NewReader(data))
	}
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = readLimited(r)
	}
	if err != nil {
		err = fmt.Errorf("cannot unpack the gzip data: %w", err)
	}
	return data, err
}

// decode leaves bytes that are not UTF-8 to the lexer, as they do no harm in comments.
func decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // its decoders replace, and never fail
	return plainLines(string(text))
}

// plainLines makes "\n" of whatever an editor shows as the end of a line, so
// that no statement hides in the comment before it.
func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text)
}

func (s Source) file() (*syntax.File, error) {
	data, err := inflate(s.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	text := decode(data)
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s: this is not an invariant or VNN-LIB file in UTF-8, or in UTF-16 with a byte order mark", s.Name)
	}
	return &syntax.File{Name: s.Name, Text: text}, nil
}
