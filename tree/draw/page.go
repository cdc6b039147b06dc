package draw

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"eqtree/internal/describe"
	"eqtree/internal/style"
	"eqtree/tree"
)

//go:embed assets
var assets embed.FS

// HTML writes one page that works offline: the tree, its map and surface, and
// the answer at any typed point. It refuses a tree too large for a browser. The
// title may be empty.
func HTML(ctx context.Context, w io.Writer, t *tree.Tree, title string) error {
	return Page(ctx, w, t, PageOptions{Title: title})
}

// PageOptions adjust Page. The zero value is the default.
type PageOptions struct {
	Title string
	// Visits, counted on this tree, are shown at its nodes. Without them a simplified
	// tree shows its own. With VisitedOnly, the subtrees that no point reaches start closed.
	Visits      *tree.Visits
	VisitedOnly bool
}

// Page is HTML with options.
func Page(ctx context.Context, w io.Writer, t *tree.Tree, options PageOptions) error {
	shown, err := describe.New(t, options.Visits, options.VisitedOnly)
	if err != nil {
		return err
	}
	content, err := newPageData(ctx, shown)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(content) // escapes <, so no text can end the script element
	if err != nil {
		return err
	}
	css, script := asset("page.css"), bundle("main.js", map[string]bool{})
	out := bufio.NewWriter(w)
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(style.Plain(cmp.Or(options.Title, "Decision tree"))),
		"{{policy}}", fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", digest(css), digest(script)),
		"{{style}}", css,
		"{{script}}", script,
		"{{data}}", string(encoded),
	).WriteString(out, asset("page.html"))
	if err != nil {
		return err
	}
	return out.Flush()
}

// asset returns an embedded file with the line ends that a browser hashes,
// whichever the checkout gave it.
func asset(name string) string {
	content, _ := assets.ReadFile("assets/" + name) // the type check and the browser test find a wrong name
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// bundle joins a module, after those that it imports, into one inline module.
// Their top-level names must therefore differ.
func bundle(name string, done map[string]bool) string {
	if done[name] {
		return ""
	}
	done[name] = true
	imports := regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./(.+)";\n`)
	source, before := asset(name), ""
	for _, match := range imports.FindAllStringSubmatch(source, -1) {
		before += bundle(match[1], done)
	}
	return before + imports.ReplaceAllString(source, "")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
