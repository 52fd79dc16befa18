package wire

// Encode is the reverse of Parse, for a message that has no fields of fixed width at its top level.
func (f Fields) Encode() (m Message) {
	for _, field := range f {
		if field.content != nil {
			m = m.Bytes(field.number, field.content)
		} else {
			m = m.Int(field.number, int64(field.integer))
		}
	}
	return m
}
