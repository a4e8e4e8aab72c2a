.PHONY: lint-typescript

# It covers the game too.
lint-typescript:
	cd sdk && npm install --no-save && npm run lint
