package guard

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func parsed(t *testing.T, text string) *url.URL {
	address, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestAnAddressIsFoundAsPeopleAndPagesWriteItAndOnlyWhole(t *testing.T) {
	for _, c := range []struct {
		text, address string
		found         bool
	}{
		{"Look at https://a.com/x.", "https://a.com/x", true},
		{"(see A.com/x?y=1)", "https://a.com/x?y=1", true},
		{"[Go](https://a.com/Go_(game)), and", "https://a.com/Go_(game)", true},
		{"<https://a.com/x|words>", "https://a.com/x", true},
		{"Source:https://a.com/x", "https://a.com/x", true},
		{"请看https://a.com/北京，谢谢", "https://a.com/%E5%8C%97%E4%BA%AC", true},
		{"https://bücher.de/x", "https://xn--bcher-kva.de/x", true},
		{"1;https://a.com/x;2", "https://a.com/x", true},
		{"**https://a.com/x#part**", "https://a.com/x", true},
		{"http://a.com:8080/x", "http://a.com:8080/x", true},

		{"https://a.com/abcdef", "https://a.com/abc", false},
		{"https://a.com/a/b", "https://a.com/a", false},
		{"https://a.com/abc", "https://a.com/ABC", false},
		{"https://a.com/abc", "https://a.com/%61bc", false},
		{"https://a.com/x", "https://a.com/x#data", false},
		{"https://extra.com/x", "https://a.com/x", false},
	} {
		s := newSearch()
		s.want(parsed(t, c.address))
		if s.isAnyIn(c.text) != c.found {
			t.Errorf("%s in %q: want found to be %v", c.address, c.text, c.found)
		}
	}
}

func TestAGoalsAddressesAreToldFromItsFiles(t *testing.T) {
	got := fmt.Sprint(AddressesIn("Read https://a.com/x?y=1, (b.org/p_(q)) and www.c.de; not sales.csv, data.zip, outputs/a.md or e.g./i.e."))
	if want := "[https://a.com/x?y=1 https://b.org/p_(q) https://www.c.de]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAQuestionHidesNothingOfAnAddress(t *testing.T) {
	got := shown(parsed(t, "https://аpple.com/a b?q=`x`\u202e"))
	if want := "https://xn--pple-43d.com/a%20b?q=%60x%60%E2%80%AE"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkSearchingAPage(b *testing.B) {
	page := strings.Repeat("Some words about it, and [a link](https://a.com/some/page). ", 2000)
	address, _ := Parse("https://a.com/another")
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		s := newSearch()
		s.want(address)
		s.scan(page, linked)
	}
}
