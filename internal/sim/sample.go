package sim

// sample is some measurements.
type sample []float64

func (s sample) mean() float64 {
	sum := 0.0
	for _, value := range s {
		sum += value
	}
	return sum / float64(max(len(s), 1))
}

// nearestRank is the index of a percentile among so many sorted values: the least that so many in a hundred do not exceed.
func nearestRank(count, percent int) int { return max((count*percent+99)/100, 1) - 1 }
