# Reruns the figures, each beside its baselines. docs/figures/README.md says what the variables name.
# A target is a page of docs/figures, and its output goes to build/bench/TARGET.txt as well.

WORK ?= build/bench
PEERS := $(WORK)/peers
CPYTHON ?= $(WORK)/cpython
JSCPD := $(PEERS)/node_modules/.bin/jscpd
JSOUP = $(wildcard $(SOURCES)/test/jsoup/*/src/main/java/org/jsoup)
SCRAPY = $(SOURCES)/test/scrapy/scrapy
PAGES := interfaces models flow search training reduce clones naming misuse generation audit

SHELL := bash
.SHELLFLAGS := -o pipefail -c
export PATH := $(abspath .venv/bin):$(PATH)
need = $(foreach name,$1,$(if $($(name)),,$(error $@ needs $(name)=FOLDER; see docs/figures/README.md)))

.NOTPARALLEL:
.PHONY: all $(PAGES)

all:
	mkdir -p $(WORK)
	for page in $(or $(ONLY),$(PAGES)); do $(MAKE) -s -f benchmarks/Makefile $$page | tee $(WORK)/$$page.txt || exit; done

interfaces:
	$(call need,SOURCES)
	python benchmarks/interfaces.py $(SCRAPY)/downloadermiddlewares/retry.py $(SCRAPY)/crawler.py \
	    $(JSOUP)/helper/CookieUtil.java $(JSOUP)/nodes/Element.java $(SCRAPY)

models: $(PEERS)/encoding
	$(call need,CONFORMANCE)
	python benchmarks/encoding/speed.py $(CONFORMANCE)/reference-graphs.jsonl.gz --peer $</bin/python
	python benchmarks/encoding/speed.py $(CONFORMANCE)/reference-graphs.jsonl.gz --model FacebookAI/roberta-base --count 64
	python benchmarks/original_conformance.py $(CONFORMANCE)

flow:
	$(call need,CONFORMANCE SOURCES)
	python benchmarks/flow.py conformance $(CONFORMANCE)
	python benchmarks/flow.py trees $(SOURCES) --every 24
	python benchmarks/flow.py scaling

search: $(CPYTHON) $(PEERS)/semble
	$(call need,DATA PROJECTS)
	python benchmarks/search/quality.py semble $(DATA)/search/semble $(PROJECTS)
	python benchmarks/search/quality.py evidence $(DATA)/search/semble $(PROJECTS)
	python benchmarks/search/quality.py literal $(CPYTHON) --queries 30
	python benchmarks/search/quality.py shortlist $(CPYTHON) $(WORK)/shortlist
	python benchmarks/search/speed.py $(CPYTHON) --semble $(PEERS)/semble/bin/semble
	python benchmarks/search/speed.py $(CPYTHON) --copies 10 --rounds 1

training:
	$(call need,DATA CORPUS)
	python benchmarks/retrieval.py --data $(DATA)/search --corpus $(CORPUS) --baselines
	python benchmarks/ablation.py $(CORPUS) $(WORK)/ablation

reduce: export OMP_NUM_THREADS = 1
reduce: $(CPYTHON) $(PEERS)/reduce
	$(call need,DATA)
	for model in bundled bag net; do \
	    $(PEERS)/reduce/bin/python benchmarks/reduce/compare.py java $(DATA)/method-name/methods.jsonl $$model && \
	    $(PEERS)/reduce/bin/python benchmarks/reduce/compare.py python $(CPYTHON) $$model || exit; done

clones: $(CPYTHON) $(JSCPD)
	$(call need,DATA PROJECTS)
	rm -rf $(WORK)/clones
	python benchmarks/clones/split.py $(DATA)/clones $(WORK)/clones/split
	flowsift train clones $(WORK)/clones/split/bigclonebench -o $(WORK)/clones/classifier
	python benchmarks/clones/quality.py $(WORK)/clones/split --classifier $(WORK)/clones/classifier
	python benchmarks/clones/planted.py $(WORK)/clones/planted --pairs benchmarks/clones/pairs-scored.txt --jscpd $(JSCPD) \
	    $(addprefix $(PROJECTS)/,click httpx gson axios gin rack guzzle monolog)
	python benchmarks/clones/speed.py $(CPYTHON) --jscpd $(JSCPD)

naming:
	$(call need,DATA SOURCES JAVA_CORPUS)
	python benchmarks/naming/quality.py $(JAVA_CORPUS)
	flowsift eval name $(DATA)/method-name/methods.jsonl
	python benchmarks/naming/speed.py $(SOURCES)/test/jsoup $(JSOUP)/internal/StringUtil.java

misuse: $(CPYTHON)
	$(call need,DATA)
	flowsift eval misuse $(DATA)/var-misuse/great
	$(foreach model,$(MISUSE_MODELS),flowsift eval misuse $(DATA)/var-misuse/great --model $(model) &&) true
	python benchmarks/misuse/alarms.py $(CPYTHON) --size 3000

generation:
	$(call need,DATA SOURCES PROJECTS)
	python benchmarks/generation/quality.py $(DATA)
	python benchmarks/generation/unfamiliar.py $(JSOUP) csharp
	python benchmarks/generation/unfamiliar.py $(SOURCES)/test/keepass2 java
	python benchmarks/generation/restraint.py $(JSOUP)
	python benchmarks/generation/speed.py $(DATA)/translation bundled
	python benchmarks/generation/speed.py $(DATA)/translation full-size $(WORK)/full-size

audit:
	$(call need,DATA CORPUS)
	rm -rf $(WORK)/study $(WORK)/shortcuts
	python benchmarks/audit/study.py $(DATA)/method-name/methods.jsonl $(DATA)/var-misuse/sivand/samples.jsonl.gz \
	    $(WORK)/study $(or $(STUDY_MODELS),src/flowsift/bundled/naming src/flowsift/bundled/misuse)
	python benchmarks/audit/planted.py $(CORPUS) $(WORK)/shortcuts

$(WORK)/cpython:
	python -c "import shutil, sysconfig; shutil.copytree(sysconfig.get_path('stdlib'), '$@', \
	    ignore=shutil.ignore_patterns('test', 'tests', 'idle_test', 'site-packages', '__pycache__', 'lib-dynload', 'config-*'))"

# The peers' needs clash with each other's and with ours, so each has an environment of its own.
$(PEERS)/encoding:
	python -m venv $@
	$@/bin/pip install -q torch==2.13.0 sentence-transformers==5.7.0 'optimum-onnx[onnxruntime]==0.1.0' \
	    transformers==4.57.6 'huggingface-hub<1'

$(PEERS)/semble:
	python -m venv $@
	$@/bin/pip install -q semble 'tokenizers<1'

$(PEERS)/reduce:
	python3.12 -m venv $@
	$@/bin/pip install -q -e . picire picireny 'setuptools<80' shrinkray

$(JSCPD):
	npm install --silent --prefix $(PEERS) jscpd@5.4.3
