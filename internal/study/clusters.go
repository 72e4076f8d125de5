package study

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	sh "mvdan.cc/sh/v3/shell"
)

// RayAddress reads the address of a Ray dashboard.
func RayAddress(value string) (string, error) {
	switch u, err := url.Parse(value); {
	case strings.ContainsAny(value, "@?"):
		return "", errors.New("the address holds a login or a query, which would be saved; put the token in RAY_AUTH_TOKEN instead")
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", fmt.Errorf("%q is not the address of Ray's dashboard; write one such as http://head:8265", value)
	}
	return strings.TrimRight(value, "/"), nil
}

func rayResources(node *yaml.Node) (map[string]float64, error) {
	pairs, err := distinctValues(node)
	amounts := map[string]float64{}
	for _, pair := range pairs {
		if key := map[string]string{"CPU": "cpus", "GPU": "gpus", "memory": "memory"}[pair[0]]; key != "" {
			return nil, fmt.Errorf("%s is no custom resource; ask for it with the key %s", pair[0], key)
		}
		amount, err := strconv.ParseFloat(pair[1], 64)
		if err != nil || !(amount > 0) || math.IsInf(amount, 0) || amount > 1 && amount != math.Trunc(amount) {
			return nil, fmt.Errorf("%s needs a whole amount or a share of one, as in {%[1]q: 1}", pair[0])
		}
		amounts[pair[0]] = amount
	}
	return amounts, err
}

// sbatchOptions splits a line, or each of a list, as a shell would. Variables are
// refused, since every user of a cluster can read a job's options.
func sbatchOptions(node *yaml.Node) (words []string, err error) {
	lines, err := sentences(node)
	for _, line := range lines {
		variable := ""
		more, err := sh.Fields(line, func(name string) string {
			if strings.Contains(line, "$"+name) || strings.Contains(line, "${"+name) {
				variable = name
			}
			return ""
		})
		if err != nil {
			return nil, fmt.Errorf("%w; write the options as in a shell, such as --account lab --constraint 'a100|h100'", err)
		} else if variable != "" {
			return nil, fmt.Errorf("$%s is not expanded here; write its value", variable)
		}
		words = append(words, more...)
	}
	return words, err
}
