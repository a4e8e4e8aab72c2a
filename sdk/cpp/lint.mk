# The library is read as one file, since most of clang-tidy's time goes on the standard headers of each.
.PHONY: lint-cpp
lint-cpp:
	cmake -S sdk/cpp -B sdk/cpp/build/lint --log-level=WARNING -DLINEUP_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
		-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_CXX_STANDARD=17 \
		-DCMAKE_CXX_FLAGS='-fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef'
	clang-tidy --quiet -p sdk/cpp/build/lint sdk/cpp/build/lint/CMakeFiles/*.dir/Unity/*.cxx
