<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.opdiff.opdiff</id>
  <metadata_license>FSFAP</metadata_license>
  <name>opdiff</name>
  <summary>See what changed between two machine-learning graphs</summary>
  <description>
    <p>
      Compares two TensorFlow GraphDef, XLA HLO, StableHLO, ONNX or TensorFlow Lite graphs and draws them side by side,
      with the changed, added and removed nodes in colour. Nodes are matched by structure, so the result is right when
      every name has changed.
    </p>
    <ul>
      <li>Step through the passes in a compiler's dump folder</li>
      <li>Find the pass that made a node, or the first one where two runs part</li>
      <li>Export PNG, SVG, PDF or an offline HTML report</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.opdiff.opdiff.desktop</launchable>
  <provides>
    <binary>opdiff</binary>
    <mediatype>text/x-xla-hlo</mediatype>
    <mediatype>application/x-xla-hlo-proto</mediatype>
    <mediatype>text/x-mlir</mediatype>
    <mediatype>application/x-mlir-bytecode</mediatype>
    <mediatype>text/x-tensorflow-graph</mediatype>
    <mediatype>application/x-tensorflow-graph</mediatype>
    <mediatype>application/x-onnx</mediatype>
    <mediatype>application/x-tflite</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
