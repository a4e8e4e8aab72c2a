package playlist

// form is what a codec takes, as far as an editor can be told. A test writes the config's JSON Schema from it.
type form struct {
	// types are JSON's names. A scalar's text decides what it means, so most take several.
	types []string
	// allowed completes "it must be".
	allowed string
	// words, when there are any, are the only values.
	words []string
	// bounds, when there are any, are a number's least and most.
	bounds []float64
	keys   []field
	// each is for the items of a list, or for the values of a block whose keys are the user's own.
	each func() codec
	// either, when there are any, stand in for all of the above.
	either []form
}

var anyScalar = []string{"string", "number", "boolean"}

func either(forms ...form) form { return form{either: forms} }

// namesTo is the form of a block whose keys are the user's own.
func namesTo(each func() codec) form { return form{types: []string{"object"}, each: each} }

// numeric tells an editor that the scalar is a number, which may be quoted.
func (c codec) numeric(least, most float64) codec {
	c.form.types, c.form.bounds = []string{"number", "string"}, []float64{least, most}
	return c
}
