package graph

import (
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// maxPixels bounds the memory of a PNG. The other formats have no limit.
const maxPixels = 16 << 20

// ErrTooLarge is returned by PNG, before it writes anything.
var ErrTooLarge = fmt.Errorf("the graph is larger than the limit of %d megapixels for a PNG; ask for format=svg", maxPixels>>20)

// PNG writes the graph as a picture.
func (g *Graph) PNG(out io.Writer) error {
	if g.width*g.height > maxPixels {
		return ErrTooLarge
	}
	picture := image.NewRGBA(image.Rect(0, 0, g.width, g.height))
	draw.Draw(picture, picture.Bounds(), image.White, image.Point{}, draw.Src)
	for _, a := range g.arrows {
		x1, y1, x2, y2 := a.ends()
		length := max(x2-x1, x1-x2, y2-y1)
		for i := range length {
			picture.SetRGBA(x1+(x2-x1)*i/length, y1+(y2-y1)*i/length, a.ink())
		}
	}
	for _, b := range g.boxes {
		draw.Draw(picture, image.Rect(b.x, b.y, b.x+b.width, b.y+boxHeight), image.NewUniform(b.fill), image.Point{}, draw.Src)
		label := font.Drawer{Dst: picture, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(b.x+padding, b.y+boxHeight/2+4)}
		label.DrawString(b.name)
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(out, picture)
}
