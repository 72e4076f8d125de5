package cases

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/gjson"
)

const maxCriteria = 100

// Rubric is what a judge rates an answer on, each from 1 to 5.
type Rubric []Criterion

// Criterion is one line of a [Rubric].
type Criterion struct {
	Name    string  `json:"name"`
	Weight  float64 `json:"weight"`
	Meaning string  `json:"description,omitempty"`
}

// DefaultRubric is used where a case and its file name none.
func DefaultRubric() Rubric {
	return Rubric{
		{"technical_accuracy", 35, "what it states and any code in it are correct"},
		{"depth", 25, "it goes as far into the matter as the request needs"},
		{"clarity", 20, "it is ordered and easy to follow"},
		{"practical_value", 20, "the reader can act on it"},
	}
}

// Score is the weighted mean of ratings, given by criterion.
func (r Rubric) Score(ratings map[string]float64) float64 {
	var sum, weights float64
	for _, c := range r {
		sum, weights = sum+c.Weight*ratings[c.Name], weights+c.Weight
	}
	return sum / weights
}

// parseRubric reads false, {name: weight}, or [{name, weight, description}].
func parseRubric(value gjson.Result) (rubric Rubric, err error) {
	switch {
	case !value.Exists(), value.Type == gjson.True:
		return DefaultRubric(), nil
	case value.Type == gjson.False, Normal(value.Str) == "none":
		return nil, nil
	case value.Type == gjson.String && Text(value) != "":
		return Rubric{{"quality", 1, Text(value)}}, nil
	case !value.IsObject() && !value.IsArray():
		return nil, errors.New(`write weights such as {"accuracy": 70, "tone": 30}, or false for none`)
	}
	value.ForEach(func(key, item gjson.Result) bool {
		c, weight := Criterion{Name: key.Str, Weight: 1, Meaning: Text(Field(item, "description"))}, Field(item, "weight")
		switch {
		case value.IsArray() && item.Type == gjson.String:
			c.Name, c.Meaning = fmt.Sprint("criterion_", len(rubric)+1), Text(item)
		case value.IsArray():
			c.Name = Text(Field(item, "name"))
		case !item.IsObject():
			weight = item
		}
		if c.Name = Normal(c.Name); weight.Exists() {
			c.Weight = weight.Float()
		}
		if c.Name == "summary" { // that key of a judge's reply is taken
			c.Name = "summary_quality"
		}
		switch {
		case len(rubric) == maxCriteria:
			err = fmt.Errorf("it has over %d criteria; remove some", maxCriteria)
		case c.Name == "" || slices.ContainsFunc(rubric, func(other Criterion) bool { return other.Name == c.Name }):
			err = fmt.Errorf("criterion %d needs a name of its own", len(rubric)+1)
		case !(c.Weight > 0) || c.Weight > math.MaxFloat32:
			err = fmt.Errorf("%s needs a weight above zero", c.Name)
		}
		rubric = append(rubric, c)
		return err == nil
	})
	return rubric, err
}
