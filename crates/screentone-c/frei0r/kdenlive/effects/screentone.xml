<?xml version="1.0"?>
<!DOCTYPE kpartgui>
<effect tag="frei0r.screentone" id="frei0r.screentone">
  <name>Screentone</name>
  <description>Puts a clip through a shader</description>
  <author>Screentone</author>
  <!-- A field for a file ignores what is typed in it, and so could not take a preset. -->
  <parameter type="keywords" name="shader" default="crt" paramlist="crt;vhs;halftone;dither;bloom;letters">
    <name>A preset, or the path of a shader</name>
    <paramlistdisplay>crt,vhs,halftone,dither,bloom,letters</paramlistdisplay>
  </parameter>
  <parameter type="keywords" name="values" default="" paramlist="$1;$2;$3;$4">
    <name>Values</name>
    <paramlistdisplay>slider 1,slider 2,slider 3,slider 4</paramlistdisplay>
  </parameter>
  <parameter type="animated" name="slider1" default="0.5" min="0" max="1000" factor="1000">
    <name>Slider $1</name>
  </parameter>
  <parameter type="animated" name="slider2" default="0.5" min="0" max="1000" factor="1000">
    <name>Slider $2</name>
  </parameter>
  <parameter type="animated" name="slider3" default="0.5" min="0" max="1000" factor="1000">
    <name>Slider $3</name>
  </parameter>
  <parameter type="animated" name="slider4" default="0.5" min="0" max="1000" factor="1000">
    <name>Slider $4</name>
  </parameter>
  <parameter type="bool" name="alpha" default="0">
    <name>Use the shader's alpha</name>
  </parameter>
</effect>
