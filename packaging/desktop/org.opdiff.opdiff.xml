<?xml version="1.0" encoding="UTF-8"?>
<!-- A .pb or a .txt can be anything, so those are not claimed. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-xla-hlo">
    <comment>XLA HLO module</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.hlo"/>
    <magic><match type="string" offset="0" value="HloModule "/></magic>
  </mime-type>
  <mime-type type="application/x-xla-hlo-proto">
    <comment>XLA HLO module (binary)</comment>
    <glob pattern="*.hlo.pb"/>
  </mime-type>
  <mime-type type="text/x-mlir">
    <comment>MLIR module</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.mlir"/>
  </mime-type>
  <mime-type type="application/x-mlir-bytecode">
    <comment>MLIR module (bytecode)</comment>
    <glob pattern="*.mlirbc"/>
    <magic><match type="string" offset="0" value="ML\357R"/></magic>
  </mime-type>
  <mime-type type="text/x-tensorflow-graph">
    <comment>TensorFlow graph</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.pbtxt" weight="40"/>
    <magic><match type="string" offset="0" value="node {\n  name: "/></magic>
  </mime-type>
  <mime-type type="application/x-tensorflow-graph">
    <comment>TensorFlow graph (binary)</comment>
    <glob pattern="*.graphdef"/>
    <glob pattern="saved_model.pb"/>
    <glob pattern="events.out.tfevents.*"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TensorFlow Lite model</comment>
    <glob pattern="*.tflite"/>
    <magic><match type="string" offset="4" value="TFL3"/></magic>
  </mime-type>
</mime-info>
