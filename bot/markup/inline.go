package markup

import (
	"bufio"
	"html"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// maxURL is the longest target that stays a link. A longer one is shown as
// text, which can be split.
const maxURL = 2000

var remoteTarget = regexp.MustCompile(`(?i)^(https?://|mailto:).`)

// inline reads the content of a paragraph, heading or cell.
func (r *reader) inline(parent ast.Node) spans {
	return r.styledChildren(parent, 0).merged()
}

func (r *reader) styledChildren(parent ast.Node, format style) spans {
	var out spans
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		out = append(out, r.styled(child, format)...)
	}
	return out
}

func (r *reader) styled(node ast.Node, format style) spans {
	literal := func(text string) spans { return spans{{text: text, style: format}} }
	switch node := node.(type) {
	case *ast.Text:
		if format&code != 0 {
			return literal(strings.ReplaceAll(string(node.Value(r.source)), "\n", " "))
		}
		text := unescape(node.Value(r.source))
		// In a chat, a line break is meant as one.
		if node.SoftLineBreak() || node.HardLineBreak() {
			text += "\n"
		}
		return literal(text)
	case *ast.RawHTML:
		return literal(string(node.Segments.Value(r.source)))
	case *gfm.TaskCheckBox:
		if node.IsChecked {
			return literal("☑ ")
		}
		return literal("☐ ")
	case *ast.AutoLink:
		target := string(node.URL(r.source))
		if node.AutoLinkType == ast.AutoLinkEmail && !remoteTarget.MatchString(target) {
			target = "mailto:" + target
		}
		return link(literal(string(node.Label(r.source))), target)
	case *ast.Link:
		return link(r.styledChildren(node, format), unescape(node.Destination))
	case *ast.Image:
		return link(r.styledChildren(node, format), unescape(node.Destination))
	case *ast.CodeSpan:
		format |= code
	case *gfm.Strikethrough:
		format |= struck
	case *ast.Emphasis:
		if node.Level == 1 {
			format |= italic
		} else {
			format |= bold
		}
	}
	return r.styledChildren(node, format)
}

// link points a label at a target that a chat app can open. Any other target is
// a file, which reaches the person as an attachment.
func link(label spans, target string) spans {
	remote := remoteTarget.MatchString(target)
	if isBlank(label.String()) {
		label = spans{{text: target}}
		if !remote {
			label = spans{{text: baseName(target)}}
		}
	}
	if !remote {
		return label
	}
	address := string(util.URLEscape([]byte(target), false))
	if len(address) > maxURL {
		if label.String() == target {
			return label
		}
		return append(label, span{text: " (" + target + ")"})
	}
	for i := range label {
		label[i].style |= linked
		label[i].url = address
	}
	return label
}

func baseName(target string) string {
	if target == "" || strings.HasPrefix(target, "data:") {
		return ""
	}
	name := path.Base(strings.TrimPrefix(target, "sandbox:"))
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return lineEndings.Replace(strings.ToValidUTF8(name, "\uFFFD"))
}

// unescape resolves backslashes and entities. goldmark does both in one pass
// only on its way to HTML.
func unescape(source []byte) string {
	var escaped strings.Builder
	buffer := bufio.NewWriterSize(&escaped, len(source)+1)
	goldmarkhtml.DefaultWriter.Write(buffer, source)
	_ = buffer.Flush() // a strings.Builder cannot fail
	return lineEndings.Replace(html.UnescapeString(escaped.String()))
}
