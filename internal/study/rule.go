package study

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"autoresearch/metrics"
)

// completeRule refuses metrics, a mode and weights that do not fit together.
// Without weights, the weighted mode counts every metric alike.
func (c *Config) completeRule() error {
	names := []string{c.Primary.Name}
	for _, metric := range c.Secondary {
		if metric.Name == c.Primary.Name {
			return Refuse("%s is both primary_metric and one of secondary_metrics; name it once", metric.Name)
		}
		names = append(names, metric.Name)
	}
	// Whoever reads an effect of that name takes it for the quantity to improve, and higher for better.
	if i := slices.Index(names, metrics.ScoreName); i > 0 || i == 0 && (c.Mode == metrics.Weighted || c.Primary.Direction == metrics.Lower) {
		return Refuse("%s is the name of the weighted mode's own score; give the metric another name", metrics.ScoreName)
	}
	hasOwn := c.Harness == SkillHarness && c.Mode == metrics.PrimarySecondary // the evaluation names them
	if c.Mode != metrics.Single && len(c.Secondary) == 0 && !hasOwn {
		return Refuse("metric_mode %s needs a second metric; set secondary_metrics, or pass --metrics %s:%s,OTHER:lower",
			c.Mode, c.Primary.Name, c.Primary.Direction)
	}
	if c.Mode != metrics.Weighted {
		return nil
	}
	for name := range c.Weights {
		if !slices.Contains(names, name) {
			return Refuse("metric_weights has %s, which is not one of the study's metrics; did you mean %s?", name, nearest(name, names))
		}
	}
	given := len(c.Weights) > 0
	if !given {
		c.Weights = map[string]float64{}
	}
	for _, name := range names {
		if !given {
			c.Weights[name] = 1
		} else if _, ok := c.Weights[name]; !ok {
			return Refuse("metric_weights has no weight for %s; give it one, or 0 to leave it out", name)
		}
	}
	return nil
}

func mode(node *yaml.Node) (metrics.Mode, error) {
	choice, err := oneOf(string(metrics.Single), string(metrics.PrimarySecondary), string(metrics.Pareto), string(metrics.Weighted))(node)
	return metrics.Mode(choice), err
}

func greedy(node *yaml.Node) (bool, error) {
	choice, err := oneOf("tested", "greedy")(node)
	return choice == "greedy", err
}

func boolean(node *yaml.Node) (bool, error) {
	return parsed(func(value string) (bool, error) {
		switch normalWord(value) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return false, fmt.Errorf("%q is neither true nor false", value)
	})(node)
}

// optional reads auto as nil.
func optional[T any](parse func(*yaml.Node) (T, error)) func(*yaml.Node) (*T, error) {
	return func(node *yaml.Node) (*T, error) {
		if normalWord(node.Value) == "auto" {
			return nil, nil
		}
		value, err := parse(node)
		return &value, err
	}
}

func percentage(value string) (metrics.Amount, error) {
	amount, err := metrics.ParseAmount(value)
	if err == nil && !amount.Relative && amount.Value != 0 {
		err = fmt.Errorf("%q applies to metrics of any unit, so write it in percent, as in 10%%", value)
	}
	return amount, err
}

func runs(least int) func(*yaml.Node) (int, error) { return whole(least, 1000) }

func whole(least, most int) func(*yaml.Node) (int, error) {
	return parsed(func(value string) (int, error) {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", value, least, most)
		}
		return n, nil
	})
}

func weights(node *yaml.Node) (map[string]float64, error) {
	pairs, err := distinctValues(node)
	if err != nil {
		return nil, err
	}
	result, total := map[string]float64{}, 0.0
	for _, pair := range pairs {
		weight, err := strconv.ParseFloat(pair[1], 64)
		if err != nil || !(weight >= 0) || math.IsInf(weight, 0) {
			return nil, fmt.Errorf("%s needs a weight that is not negative, as in {%[1]s: 0.7}; its direction sets the sign", pair[0])
		}
		result[pair[0]], total = weight, total+weight
	}
	if len(pairs) > 0 && total == 0 {
		return nil, fmt.Errorf("all %d weights are zero; make one positive", len(pairs))
	}
	return result, nil
}

// limits reads a list of limits, or a map from a metric to its bound.
func limits(node *yaml.Node) ([]metrics.Limit, error) {
	texts, err := list(node)
	if node.Kind == yaml.MappingNode {
		var pairs [][2]string
		pairs, err = namedValues(node)
		for _, pair := range pairs {
			texts = append(texts, pair[0]+" "+pair[1])
		}
	}
	if err != nil {
		return nil, err
	}
	var result []metrics.Limit
	for _, text := range texts {
		limit, err := metrics.ParseLimit(text)
		if err != nil {
			return nil, err
		}
		result = append(result, limit)
	}
	return result, nil
}

// formats reads a map from a metric's name to its source.
func formats(node *yaml.Node) (map[string]metrics.Source, error) {
	if node.Kind == yaml.ScalarNode { // from a variable or a flag
		var parsed yaml.Node
		if yaml.Unmarshal([]byte("{"+strings.Trim(node.Value, "{} ")+"}"), &parsed) != nil {
			return nil, fmt.Errorf("%q is not a map; write one such as {loss: colon}", node.Value)
		}
		node = parsed.Content[0]
	}
	pairs, err := distinctValues(node)
	if err != nil {
		return nil, err
	}
	result := map[string]metrics.Source{}
	for _, pair := range pairs {
		if pair[1] == "" {
			return nil, fmt.Errorf("%q needs a metric's name and a format, as in {loss: colon}", pair[0])
		}
		if result[pair[0]], err = metrics.ParseSource(pair[1]); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// checkpoint reads a percentage, with or without its sign.
func checkpoint(node *yaml.Node) (float64, error) {
	value, err := text(node)
	if err != nil || isUnlimited(value) {
		return 0, err
	}
	amount, err := metrics.ParseAmount(strings.TrimSuffix(value, "%") + "%")
	if err != nil || amount.Value == 0 {
		return 0, fmt.Errorf("%q is not a percentage of gain; write one such as 5, or infinity for never", value)
	}
	return amount.Value, nil
}
