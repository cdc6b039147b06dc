package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"eqtree/internal/testkit"
)

var (
	fenced   = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan = regexp.MustCompile("`[^`\n]*`")
	link     = regexp.MustCompile(`(?:\]\(|<img src=")([^)"\s]+)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)`)
	// GitHub leaves these out of a heading's anchor.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(files fs.FS, name string) string {
	text, _ := fs.ReadFile(files, name) // a folder has none
	return fenced.ReplaceAllString(string(text), "")
}

// anchors returns those of a page, or of the README that GitHub shows for a folder.
func anchors(files fs.FS, name string) (found []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(files, name)+prose(files, path.Join(name, "README.md")), -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return found
}

func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	err := fs.WalkDir(files, ".", func(page string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// Hidden folders hold tools and environments, with other people's pages.
		if entry.IsDir() && page != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if path.Ext(page) != ".md" {
			return nil
		}
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(files, page), ""), -1) {
			if strings.Contains(match[1], ":") {
				continue
			}
			relative, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if relative != "" {
				target = path.Join(path.Dir(page), relative)
			}
			if _, err := fs.Stat(files, target); err != nil || anchor != "" && !slices.Contains(anchors(files, target), anchor) {
				broken = append(broken, page+": "+match[1])
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return broken
}

func TestRelativeLinksLeadSomewhere(t *testing.T) {
	for _, broken := range brokenLinks(t, os.DirFS(testkit.Root())) {
		t.Errorf("broken link in %s", broken)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"a.md":        {Data: []byte("# A\n[1](#a) [2](b#reach---steps) [3](https://example.com) `v[0](x)` [4](c.md) [5](b/README.md#comment) <img src=\"d.png\">")},
		"b/README.md": {Data: []byte("## `reach --steps`\n```\n# comment\n```\n[6](../a.md#b)")},
	}
	want := []string{"a.md: c.md", "a.md: b/README.md#comment", "a.md: d.png", "b/README.md: ../a.md#b"}
	if got := brokenLinks(t, files); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
