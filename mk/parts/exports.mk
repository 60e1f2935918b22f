# The libraries behind JSON and pprof, and the programs that test what we export.

MODULES += yajl libprotobuf-c libdeflate
NEEDS += module:yajl:libyajl-dev module:libprotobuf-c:libprotobuf-c-dev \
	command:protoc:protobuf-compiler command:protoc-gen-c:protobuf-c-compiler \
	module:libdeflate:libdeflate-dev
TEST_NEEDS += command:go:golang-go

GENERATED += $(BUILD)/generated/lib/format/pprof.pb-c.h

$(BUILD)/generated/%.pb-c.h: %.proto | check-packages
	$(call step,PROTO) protoc --c_out=$(BUILD)/generated $<
