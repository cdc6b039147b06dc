package checkpoint

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"eqtree/network/internal/limit"
)

// maxUnpacked bounds all members that are read together, which may overlap.
const maxUnpacked = 2 * limit.Decompressed

// An Archive is a zip file in memory, whose members are read within the limits on size.
type Archive struct {
	Names    []string // in the file's order
	members  map[string]*zip.File
	cache    map[string][]byte
	unpacked int
}

// IsZip reports whether data starts like a zip file.
func IsZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// OpenArchive lists the members of a zip file.
func OpenArchive(data []byte) (*Archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever used as a path
		return nil, errors.New("its zip archive is cut short or damaged; copy or save the file again")
	}
	a := &Archive{members: map[string]*zip.File{}, cache: map[string][]byte{}}
	for _, file := range reader.File {
		if strings.HasSuffix(file.Name, "/") || strings.HasPrefix(file.Name, "__MACOSX/") {
			continue
		}
		if a.Has(file.Name) {
			return nil, fmt.Errorf("its zip archive holds %q twice; save the file again", file.Name)
		}
		a.members[file.Name] = file
		a.Names = append(a.Names, file.Name)
	}
	return a, nil
}

// Has reports whether there is a member of that name.
func (a *Archive) Has(name string) bool { return a.members[name] != nil }

// Folder returns the prefix of the one member with this base name, and false
// if there are none or several.
func (a *Archive) Folder(base string) (folder string, ok bool) {
	for _, name := range a.Names {
		if name == base || strings.HasSuffix(name, "/"+base) {
			if ok {
				return "", false
			}
			folder, ok = strings.TrimSuffix(name, base), true
		}
	}
	return folder, ok
}

// Read returns a member's content, which must not be changed.
func (a *Archive) Read(ctx context.Context, name string) ([]byte, error) {
	if data, ok := a.cache[name]; ok {
		return data, nil
	}
	file := a.members[name]
	if file == nil {
		return nil, fmt.Errorf("its zip archive lacks %q; save the file again", name)
	}
	// The reader fails if a member passes its declared size.
	if file.UncompressedSize64 > uint64(min(limit.Decompressed, maxUnpacked-a.unpacked)) {
		return nil, fmt.Errorf("%q unpacks past the limit of %d MiB, or %d MiB with the other members; save the policy network alone",
			name, limit.Decompressed>>20, maxUnpacked>>20)
	}
	var data []byte
	stream, err := file.Open()
	if err == nil {
		defer stream.Close()
		data, err = limit.ReadAll(ctx, stream, 0, limit.Decompressed)
	}
	// PyTorch can be told to write 0 in place of each checksum.
	if err != nil && (!errors.Is(err, zip.ErrChecksum) || file.CRC32 != 0) {
		return nil, fmt.Errorf("%q is damaged (%w); copy or save the file again", name, err)
	}
	a.cache[name] = data
	a.unpacked += len(data)
	return data, nil
}
