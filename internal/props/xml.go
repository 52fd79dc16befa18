package props

import (
	"encoding/xml"
	"strings"
)

// FormatXML writes properties as a Hadoop <configuration>, in the layout of Oozie's replies.
func FormatXML(m Map) string {
	var out strings.Builder
	out.WriteString("<configuration>\n")
	for name, value := range m.Sorted() {
		out.WriteString("  <property>\n    <name>" + EscapeXML(name) + "</name>\n")
		out.WriteString("    <value>" + EscapeXML(value) + "</value>\n  </property>\n")
	}
	out.WriteString("</configuration>")
	return out.String()
}

// EscapeXML makes text safe as an element's content or an attribute's value.
func EscapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a strings.Builder never fails
	return out.String()
}
