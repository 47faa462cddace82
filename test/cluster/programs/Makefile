# The programs that the cluster tests launch. To add one, put a C file into one of these directories:
#
#   pmix/NAME.c    NAME, a PMIx client
#   pmi2/NAME.c    NAME, a client of Slurm's libpmi2
#   plain/NAME.c   NAME, with nothing but libc
#   mpi/NAME.c     NAME-openmpi and NAME-mpich with the system's libraries (Open MPI 4.1 and MPICH 4 on
#                  Debian 12), NAME-openmpi414, NAME-openmpi5 and NAME-mpich5 with
#                  conda-forge's where they are installed
#
# They stand for users' programs, so they are built apart from Muster and without its flags.

CFLAGS = -std=gnu17 -O1 -g -Wall -Wextra -Werror -Wno-missing-field-initializers -pthread -I.
HEADERS = $(wildcard *.h */*.h) Makefile
# The libraries' own headers do not pass -Wextra.
PMIX = $(subst -I,-isystem ,$(shell pkg-config --cflags pmix)) $(shell pkg-config --libs pmix) \
       -Wl,-rpath,$(shell pkg-config --variable=libdir pmix)

MPICC.openmpi = mpicc.openmpi
MPICC.mpich = mpicc.mpich
MPICC.openmpi5 = $(MUSTER_CONDA)/openmpi5/bin/mpicc
MPICC.openmpi414 = $(MUSTER_CONDA)/openmpi414/bin/mpicc
MPICC.mpich5 = $(MUSTER_CONDA)/mpich5/bin/mpicc -Wl,-rpath,$(MUSTER_CONDA)/mpich5/lib
MPIS = openmpi mpich \
       $(foreach mpi,openmpi414 openmpi5 mpich5,$(if $(wildcard $(MUSTER_CONDA)/$(mpi)/complete),$(mpi)))
export OMPI_CC = $(CC)
export MPICH_CC = $(CC)

names = $(basename $(notdir $(wildcard $(1)/*.c)))
SCRIPTS = leftovers series stranger
PROGRAMS = $(SCRIPTS) $(call names,pmix) $(call names,pmi2) $(call names,plain) \
           $(foreach mpi,$(MPIS),$(addsuffix -$(mpi),$(call names,mpi)))

.PHONY: all
all: $(addprefix $(OUT)/,$(PROGRAMS))
$(filter-out $(SCRIPTS),$(PROGRAMS)): %: $(OUT)/%

$(OUT):
	mkdir -p $@
$(addprefix $(OUT)/,$(SCRIPTS)): $(OUT)/%: % | $(OUT)
	install $< $@
$(OUT)/%: pmix/%.c $(HEADERS) | $(OUT)
	$(CC) $(CFLAGS) -o $@ $< -Wl,--as-needed $(PMIX)
$(OUT)/%: pmi2/%.c $(HEADERS) | $(OUT)
	$(CC) $(CFLAGS) -o $@ $< -lpmi2
$(OUT)/%: plain/%.c $(HEADERS) | $(OUT)
	$(CC) $(CFLAGS) -o $@ $<

define mpi_rule
$(OUT)/%-$(1): mpi/%.c calm_finalize.c $(HEADERS) | $(OUT)
	$(MPICC.$(1)) $(CFLAGS) -o $$@ $$< calm_finalize.c
endef
$(foreach mpi,$(MPIS),$(eval $(call mpi_rule,$(mpi))))
