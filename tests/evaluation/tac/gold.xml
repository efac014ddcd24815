<?xml version="1.0" encoding="UTF-8"?>
<kbpentlink>
  <query id="Q01"><name>Brandt</name><docid>doc1</docid><beg>42</beg><end>47</end></query>
  <query id="Q02"><name>Lowfen</name><docid>doc1</docid><beg>63</beg><end>68</end></query>
  <query id="Q03"><name>Ilse Vantorre</name><docid>doc1</docid><beg>93</beg><end>105</end></query>
  <query id="Q04"><name>Lowfen</name><docid>doc1</docid><beg>119</beg><end>124</end></query>
  <query id="Q05"><name>Tarn Mills</name><docid>doc1</docid><beg>163</beg><end>172</end></query>
  <query id="Q06"><name>Maddox</name><docid>doc1</docid><beg>191</beg><end>196</end></query>
  <query id="Q07"><name>Tarn Mills</name><docid>doc1</docid><beg>221</beg><end>230</end></query>
  <query id="Q08"><name>Oskel</name><docid>doc2</docid><beg>31</beg><end>35</end></query>
  <query id="Q09"><name>Harrow Co</name><docid>doc2</docid><beg>70</beg><end>78</end></query>
  <query id="Q10"><name>Harrow Co</name><docid>doc2</docid><beg>100</beg><end>108</end></query>
  <query id="Q11"><name>Ilse Vantorre</name><docid>doc2</docid><beg>158</beg><end>170</end></query>
  <query id="Q12"><name>Brandt</name><docid>doc2</docid><beg>208</beg><end>213</end></query>
  <query id="Q13"><name>Ilse Vantorre</name><docid>doc2</docid><beg>244</beg><end>256</end></query>
  <query id="Q14"><name>Ilse Vantorre</name><docid>doc2</docid><beg>299</beg><end>311</end></query>
  <query id="Q15"><name>Ilse Vantorre</name><docid>doc3</docid><beg>48</beg><end>60</end></query>
  <query id="Q16"><name>Tarn Mills</name><docid>doc3</docid><beg>107</beg><end>116</end></query>
  <query id="Q17"><name>Maddox</name><docid>doc3</docid><beg>149</beg><end>154</end></query>
  <query id="Q18"><name>Maddox</name><docid>doc3</docid><beg>175</beg><end>180</end></query>
  <query id="Q19"><name>Brandt</name><docid>doc3</docid><beg>197</beg><end>202</end></query>
  <query id="Q20"><name>Lowfen</name><docid>doc3</docid><beg>256</beg><end>261</end></query>
  <query id="Q21"><name>Lowfen</name><docid>doc3</docid><beg>281</beg><end>286</end></query>
  <query id="Q22"><name>Tarn Mills</name><docid>doc4</docid><beg>39</beg><end>48</end></query>
  <query id="Q23"><name>Lowfen</name><docid>doc4</docid><beg>84</beg><end>89</end></query>
  <query id="Q24"><name>Quill</name><docid>doc4</docid><beg>120</beg><end>124</end></query>
  <query id="Q25"><name>Ilse Vantorre</name><docid>doc4</docid><beg>171</beg><end>183</end></query>
  <query id="Q26"><name>Harrow Co</name><docid>doc4</docid><beg>197</beg><end>205</end></query>
  <query id="Q27"><name>Brandt</name><docid>doc4</docid><beg>226</beg><end>231</end></query>
  <query id="Q28"><name>Lowfen</name><docid>doc4</docid><beg>275</beg><end>280</end></query>
  <query id="Q29"><name>Brandt</name><docid>doc5</docid><beg>38</beg><end>43</end></query>
  <query id="Q30"><name>Tarn Mills</name><docid>doc5</docid><beg>89</beg><end>98</end></query>
  <query id="Q31"><name>Lowfen</name><docid>doc5</docid><beg>141</beg><end>146</end></query>
  <query id="Q32"><name>Ilse Vantorre</name><docid>doc5</docid><beg>180</beg><end>192</end></query>
  <query id="Q33"><name>Maddox</name><docid>doc5</docid><beg>216</beg><end>221</end></query>
  <query id="Q34"><name>Quill</name><docid>doc5</docid><beg>247</beg><end>251</end></query>
  <query id="Q35"><name>Quill</name><docid>doc5</docid><beg>284</beg><end>288</end></query>
</kbpentlink>
