# The fuzz targets, for test/fuzz/run. To add one, write NAME_fuzz.cpp as target.hpp says, and list here the
# sources that it needs beyond COMMON. Nothing else is compiled, to keep CI short.

plan = lib/protocol/launch_message lib/protocol/codec lib/step/plan lib/base/installation $(RANKS)
link = lib/protocol/messages lib/protocol/frame lib/base/unix_socket $(plan)
relay = $(addprefix shim/pmix/relay/,client_handshake entries message request translation wire wire_types) \
        shim/pmix/requests/records shim/pmix/requests/value_store lib/protocol/frame lib/base/unix_socket
pmi = shim/pmi/pmi_message shim/pmi/arguments $(RANKS)
hostlist = lib/step/hostlist
placement = $(addprefix lib/request/,app_file app_words cpu_list host_entry host_file keywords placement_texts \
            policy policy_defaults rank_file reconcile request words) lib/step/hostlist lib/base/environment
multi_prog = lib/request/multi_prog $(RANKS)

RANKS = lib/step/rank_map lib/step/rank_set
COMMON = test/fuzz/driver lib/base/descriptor lib/base/format lib/base/text
TARGETS = $(patsubst %_fuzz.cpp,%,$(wildcard *_fuzz.cpp))

CXX = $(shell command -v ccache) clang++
SANITIZERS = -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
CXXFLAGS = -std=c++20 -gline-tables-only $(SANITIZERS) -D_GLIBCXX_ASSERTIONS -DMSGPACK_NO_BOOST \
           -I../../include -I../../shim -I$(OUT) $(shell pkg-config --cflags pmix hwloc)
LDLIBS = -Wl,--as-needed $(shell pkg-config --libs libsodium hwloc libevent_core)

.PHONY: $(TARGETS)
$(TARGETS): %: $(OUT)/%

.SECONDEXPANSION:
$(addprefix $(OUT)/,$(TARGETS)): $(OUT)/%: $$(addprefix $(OUT)/,$$(addsuffix .o,test/fuzz/$$*_fuzz $$($$*) $(COMMON)))
	$(CXX) $(SANITIZERS) -o $@ $^ $(LDLIBS)
$(OUT)/%.o: ../../%.cpp | $(OUT)/build_config.hpp
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -MMD -MP -c -o $@ $<
$(OUT)/build_config.hpp:
	printf '#define MUSTER_%s "fuzz"\n' VERSION BINDIR HELPERDIR PLUGINDIR > $@

-include $(shell find $(OUT) -name '*.d')
