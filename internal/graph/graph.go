// Package graph draws a workflow, with each node coloured by how its step stands.
package graph

import (
	"fmt"
	"image/color"
	"io"
	"slices"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// Sizes in pixels. The font is 7 wide.
const (
	letterWidth = 7
	boxHeight   = 28
	padding     = 12
	gap         = 24
	rowHeight   = 72
)

// Graph is a workflow laid out in rows, each node below all that lead to it.
type Graph struct {
	boxes         []*box
	arrows        []arrow
	width, height int
}

type box struct {
	name        string
	fill        color.RGBA
	x, y, width int
	row         int
	// pull and pulls give the mean place of the boxes that lead to this one.
	pull, pulls int
}

type arrow struct {
	from, to *box
	onError  bool
}

// New lays out the nodes that a run can reach. Kill nodes are left out unless asked for, or reached.
func New(definition *model.Workflow, steps []*workflow.Step, showKill bool) *Graph {
	status := map[string]workflow.StepStatus{}
	for _, step := range steps {
		if !step.Superseded {
			status[step.Node] = step.Status
		}
	}
	g, boxes := &Graph{}, map[string]*box{}
	nodes := slices.DeleteFunc(definition.InOrder(), func(node *model.Node) bool {
		return node.Kind == model.KindKill && !showKill && status[node.Name] == ""
	})
	for _, node := range nodes {
		b := &box{name: node.Name, fill: fillOf(node, status[node.Name]), width: len(node.Name)*letterWidth + 2*padding}
		boxes[node.Name], g.boxes = b, append(g.boxes, b)
	}
	for _, node := range nodes {
		for _, edge := range node.Edges {
			if from, to := boxes[node.Name], boxes[edge.To]; to != nil {
				to.row = max(to.row, from.row+1)
				g.arrows = append(g.arrows, arrow{from, to, edge.On == model.OnError})
			}
		}
	}
	g.place()
	return g
}

func (g *Graph) place() {
	rows, leaving := map[int][]*box{}, map[*box][]*box{}
	for _, b := range g.boxes {
		rows[b.row] = append(rows[b.row], b)
	}
	for _, a := range g.arrows {
		leaving[a.from] = append(leaving[a.from], a.to)
	}
	widths := make([]int, len(rows))
	for row := range widths {
		for _, b := range rows[row] {
			widths[row] += b.width + gap
		}
	}
	g.width, g.height = slices.Max(widths)+gap, len(rows)*rowHeight
	for row, width := range widths {
		slices.SortStableFunc(rows[row], func(a, b *box) int { return a.pull/max(1, a.pulls) - b.pull/max(1, b.pulls) })
		x := (g.width - width + gap) / 2
		for _, b := range rows[row] {
			b.x, b.y, x = x, row*rowHeight+gap, x+b.width+gap
			for _, next := range leaving[b] {
				next.pull, next.pulls = next.pull+b.x+b.width/2, next.pulls+1
			}
		}
	}
}

func (a arrow) ends() (x1, y1, x2, y2 int) {
	return a.from.x + a.from.width/2, a.from.y + boxHeight, a.to.x + a.to.width/2, a.to.y
}

func (a arrow) ink() color.RGBA {
	if a.onError {
		return color.RGBA{0xd0, 0x60, 0x60, 0xff}
	}
	return color.RGBA{0x55, 0x55, 0x55, 0xff}
}

func fillOf(node *model.Node, status workflow.StepStatus) color.RGBA {
	switch {
	case status == "":
		return color.RGBA{0xee, 0xee, 0xee, 0xff}
	case !status.Over():
		return color.RGBA{0xff, 0xe9, 0x9b, 0xff}
	case status == workflow.StepOK && node.Kind != model.KindKill:
		return color.RGBA{0xb7, 0xe4, 0xb2, 0xff}
	}
	return color.RGBA{0xf5, 0xb0, 0xb0, 0xff}
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// DOT writes the graph for Graphviz. A node's name is an identifier, so it needs no escaping here or in SVG.
func (g *Graph) DOT(out io.Writer) error {
	text := []byte("digraph workflow {\n  node [shape=box, style=filled];\n")
	for _, b := range g.boxes {
		text = fmt.Appendf(text, "  %q [fillcolor=%q];\n", b.name, hex(b.fill))
	}
	for _, a := range g.arrows {
		text = fmt.Appendf(text, "  %q -> %q [color=%q];\n", a.from.name, a.to.name, hex(a.ink()))
	}
	_, err := out.Write(append(text, "}\n"...))
	return err
}

// SVG writes the graph as a drawing.
func (g *Graph) SVG(out io.Writer) error {
	text := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="monospace" font-size="11.5" text-anchor="middle">`+"\n", g.width, g.height)
	for _, a := range g.arrows {
		x1, y1, x2, y2 := a.ends()
		text = fmt.Appendf(text, `<line x1="%d" y1="%d" x2="%d" y2="%d" stroke="%s"/>`+"\n", x1, y1, x2, y2, hex(a.ink()))
	}
	for _, b := range g.boxes {
		text = fmt.Appendf(text, `<rect x="%d" y="%d" width="%d" height="%d" rx="4" fill="%s"/><text x="%d" y="%d">%s</text>`+"\n",
			b.x, b.y, b.width, boxHeight, hex(b.fill), b.x+b.width/2, b.y+boxHeight/2+4, b.name)
	}
	_, err := out.Write(append(text, "</svg>\n"...))
	return err
}
