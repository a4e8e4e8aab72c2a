apiVersion: v2
name: lineup
description: A skill-based matchmaker for online games, beside Open Match 1.8
type: application
version: 0.1.0
kubeVersion: ">=1.25.0-0"
home: https://github.com/lineup-mm/lineup
keywords: [matchmaking, open-match, games]
