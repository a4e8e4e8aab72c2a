package sim

import "slices"

// sample is some measurements. Its percentiles need them in ascending order.
type sample []float64

func (s sample) mean() float64 {
	sum := 0.0
	for _, value := range s {
		sum += value
	}
	return sum / float64(max(len(s), 1))
}

// percentile is by nearest rank: the least value that so many in a hundred do not exceed.
func (s sample) percentile(percent int) float64 {
	if len(s) == 0 {
		return 0
	}
	return s[nearestRank(len(s), percent)]
}

// nearestRank is the index of a percentile among so many sorted values.
func nearestRank(count, percent int) int { return max((count*percent+99)/100, 1) - 1 }

func (s sample) percentiles() []float64 {
	if len(s) == 0 {
		return nil
	}
	all := make([]float64, 101)
	for percent := range all {
		all[percent] = s.percentile(percent)
	}
	return all
}

// summary sorts the sample.
func (s sample) summary() (mean, p95 float64, percentiles []float64) {
	slices.Sort(s)
	return s.mean(), s.percentile(95), s.percentiles()
}
