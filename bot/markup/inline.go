package markup

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"deckhand/internal/markdown"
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
	for child := parent.FirstChild(); child != nil && r.ctx.Err() == nil; child = child.NextSibling() {
		out = append(out, r.styled(child, format)...)
	}
	return out
}

func (r *reader) styled(node ast.Node, format style) spans {
	literal := func(text string) spans { return spans{{text: text, style: format}} }
	switch node := node.(type) {
	case *ast.Text, *ast.String:
		return literal(r.Literal(node)) // in a chat, a line break is meant as one
	case *ast.AutoLink:
		target := string(node.URL(r.Source))
		if node.AutoLinkType == ast.AutoLinkEmail && !remoteTarget.MatchString(target) {
			target = "mailto:" + target
		}
		return link(literal(string(node.Label(r.Source))), target)
	case *ast.Link:
		return link(r.styledChildren(node, format), markdown.Unescape(node.Destination))
	case *ast.Image:
		return link(r.styledChildren(node, format), markdown.Unescape(node.Destination))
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

// otherAddress is a site with no scheme, a telephone number or a file on a server.
var otherAddress = regexp.MustCompile(`^(?:www\.|[a-z0-9.-]+\.[a-z]{2,}/|(?:tel|sms):|(?:s3|gs|s?ftp|smb|ssh)://)[\pL\pN\pP\pS]*$`)

// link points a label at a target that a chat app can open. Any other address is
// spelt out. A file needs neither, since it reaches the person as an attachment.
func link(label spans, target string) spans {
	remote := remoteTarget.MatchString(target)
	spelt := !remote && markdown.FilePath(target) == "" && otherAddress.MatchString(target)
	if isBlank(label.String()) {
		label = spans{{text: target}}
		if !remote && !spelt {
			label = spans{{text: baseName(target)}}
		}
	}
	if !remote && !spelt {
		return label
	}
	address := string(util.URLEscape([]byte(target), false))
	if spelt || len(address) > maxURL {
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
	return strings.Join(strings.Fields(strings.ToValidUTF8(path.Base(cmp.Or(markdown.FilePath(target), target)), "\uFFFD")), " ")
}
